// What a method's bytecodes have done so far. The interpreter and level 2 add to it without locks, so counts are
// approximate. A missing profile means unknown, not never.
#pragma once

#include <vector>

#include "runtime/object/method.h"

namespace moka {

class Instruction;

// For a conditional branch.
struct BranchProfile {
  uint32_t taken;
  uint32_t notTaken;
};

// For the receiver of invokevirtual and invokeinterface, and the operand of checkcast, instanceof and aastore.
// A class is counted in the row that holds it, or else takes the first empty row, or else counts in `others`.
struct TypeProfile {
  static constexpr int kWidth = 2;

  Low<Class> classes[kWidth];
  uint32_t counts[kWidth];
  uint32_t others;
  uint32_t nulls;

  // A leaf call for generated code.
  static void record(TypeProfile* profile, Object* object);
};

bool profilesTypes(const Instruction& instruction);

class MethodProfile {
 public:
  // Makes the profile, in low memory, if there is none. Never safepoints.
  static MethodProfile& of(Method& method);

  BranchProfile& branchAt(int bci) { return *reinterpret_cast<BranchProfile*>(cellAt(bci)); }
  TypeProfile& typesAt(int bci) { return *reinterpret_cast<TypeProfile*>(cellAt(bci)); }
  // The default's count, then one for each case in the order of the bytecode.
  uint32_t* switchAt(int bci) { return cellAt(bci); }

  // The counts of a branch or a switch, and none for another bytecode.
  std::span<uint32_t> countsAt(const Instruction& instruction);

  uint32_t invocations = 0;
  Low<Low<uint32_t>> cells;  // By bci.
  std::span<TypeProfile> allTypes;

 private:
  uint32_t* cellAt(int bci) { return cells[bci]; }
};

// Failed speculations, remembered by method, bci and reason. The compiler defines the other reasons.
inline constexpr uint8_t kExceptionSeen = 0;  // An exception was thrown at the bytecode, or passed through its call.
void recordFailure(Method& method, int bci, uint8_t reason);
bool hasFailed(Method& method, int bci, uint8_t reason);

struct Failure {
  Method* method;
  uint16_t bci;
  uint8_t reason;
};
std::vector<Failure> allFailures();

}  // namespace moka
