// A method's profile: what its branches, switches and type checks have seen so far. The interpreter and level 2 add to
// it without locks, so counts are approximate. A method without a profile may still have run.
#pragma once

#include <vector>

#include "runtime/object/method.h"

namespace moka {

class Instruction;

// How often a conditional branch has gone each way.
struct BranchProfile {
  uint32_t taken;
  uint32_t notTaken;
};

// The classes seen as the receiver of invokevirtual and invokeinterface, or as the operand of checkcast, instanceof and
// aastore. The first kWidth different classes each get a row, and any further ones are counted in `others`.
struct TypeProfile {
  static constexpr int kWidth = 2;

  Low<Class> classes[kWidth];
  uint32_t counts[kWidth];
  uint32_t others;
  uint32_t nulls;

  // Counts one object, which may be null. Generated code calls it as a leaf.
  static void record(TypeProfile* profile, Object* object);
};

// Whether the instruction has a TypeProfile.
bool profilesTypes(const Instruction& instruction);

class MethodProfile {
 public:
  // Returns the method's profile, and first makes it in low memory if there is none. Never reaches a safepoint.
  static MethodProfile& of(Method& method);

  BranchProfile& branchAt(int bci) { return *reinterpret_cast<BranchProfile*>(cellAt(bci)); }
  TypeProfile& typesAt(int bci) { return *reinterpret_cast<TypeProfile*>(cellAt(bci)); }
  // The default's count, then one for each case in the order of the bytecode.
  uint32_t* switchAt(int bci) { return cellAt(bci); }

  // The counts of a branch or a switch, and none for another bytecode.
  std::span<uint32_t> countsAt(const Instruction& instruction);

  uint32_t invocations = 0;
  Low<Low<uint32_t>> cells;  // For each bci, the address of its counters, or null.
  // These two follow the MethodProfile in memory, so a counter's offset from it depends only on the bytecode.
  std::span<TypeProfile> allTypes;
  std::span<uint32_t> allCounts;  // Of the branches and switches.

 private:
  uint32_t* cellAt(int bci) { return cells[bci]; }
};

// The record of failed speculations, by method, bci and reason, which keeps the compilers from repeating them. The
// compiler defines the reasons other than kExceptionSeen.
inline constexpr uint8_t kExceptionSeen = 0;  // An exception was thrown at the bytecode, or passed through its call.
void recordFailure(Method& method, int bci, uint8_t reason);
bool hasFailed(Method& method, int bci, uint8_t reason);

struct Failure {
  Method* method;
  uint16_t bci;
  uint8_t reason;
};
std::vector<Failure> allFailures();
std::vector<Failure> failuresOf(Method& method);

}  // namespace moka
