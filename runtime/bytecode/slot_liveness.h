// Liveness analysis of bytecode: which slots of a frame are live before each instruction, and which of them hold
// references. The collector, on-stack replacement and the compilers' frame states use it.
//
// Slots are numbered with the locals first, and then the operand stack from its bottom. A local is live if some path,
// which may go through exception handlers, reads it before writing it. It counts as a reference if that read is an
// aload, and verified code is then sure to hold a reference there. Both slots of a long or double are live. `this` is a
// local like any other, so it is dead after its last read.
#pragma once

#include <bit>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string_view>
#include <vector>

#include "runtime/base/basic_type.h"

namespace moka {

struct LivenessInput {
  std::span<const uint8_t> code;
  int maxLocals = 0;
  int maxStack = 0;
  std::span<const uint8_t> exceptionTable;  // As in the Code attribute: 8 bytes an entry, without the count.

  // Returns the descriptor of the field, method, call site or dynamic constant at an index of `pool`. For any other
  // loadable constant it returns a text that starts with "I", "F", "J", "D" or "L", for the constant's type. Returns an
  // empty text if the index names none of these.
  std::string_view (*descriptorAt)(const void* pool, uint16_t index) = nullptr;
  const void* pool = nullptr;
  // If it is set, a local is also live wherever this gives it a type, which it must have on every path there.
  std::function<BasicType(int bci, int local)> keptType{};
};

// A view of the slots before one instruction. It points into its SlotLiveness, and must not outlive that.
class SlotState {
 public:
  SlotState(const uint32_t* row, int maxLocals) : row_(row), maxLocals_(maxLocals) {}

  // The depth of the operand stack in slots. At an invoke it includes the arguments.
  int stackDepth() const { return static_cast<int>(row_[0]); }
  bool isLive(int local) const { return test(row_ + 1, local); }
  bool isReference(int slot) const { return test(references(), slot); }

  // Calls visit(slot) for each local and stack slot that holds a live reference.
  template <typename Visit>
  void forEachReference(Visit visit) const {
    for (int word = 0; word < wordsFor(maxLocals_ + stackDepth()); word++) {
      for (uint32_t bits = references()[word]; bits != 0; bits &= bits - 1) visit(word * 32 + std::countr_zero(bits));
    }
  }

  static constexpr int wordsFor(int bits) { return (bits + 31) / 32; }

 private:
  static bool test(const uint32_t* bits, int index) { return (bits[index / 32] >> (index % 32) & 1) != 0; }
  const uint32_t* references() const { return row_ + 1 + wordsFor(maxLocals_); }

  const uint32_t* row_;  // The depth, a bit for each live local, then a bit for each reference.
  int maxLocals_;
};

// The result of the analysis for one method. It never changes, so threads may share it.
class SlotLiveness {
 public:
  // Analyses a method. Returns null if it has a bad opcode, target, index or stack depth, or if its subroutines (jsr
  // and ret) are too complex.
  static std::unique_ptr<SlotLiveness> compute(const LivenessInput& input);

  bool hasSubroutines() const { return !variants_.empty(); }
  bool isReachable(int bci) const { return rowOfBci_[bci] != kUnreachable; }

  // Whether some path to `bci` leaves in the local an address for a return to `returnBci`, which is still needed.
  bool mayHoldReturnAddress(int bci, int local, int returnBci) const;

  // The state before the instruction at `bci`, which must be reachable. Inside a subroutine, only the stack is sure to
  // be right. For the locals there, use the overload below.
  SlotState at(int bci) const { return state(hasSubroutines() ? variantsAt(bci)[0].row : rowOfBci_[bci]); }

  // The same, for an actual frame that may be inside a subroutine, where what is live depends on where the subroutine
  // will return to. returnBciIn(slot) must read that slot of the frame as a return address, and give the bci after the
  // jsr that made it. It is not called for code without subroutines.
  template <typename ReadSlot>
  SlotState at(int bci, ReadSlot returnBciIn) const {
    if (!hasSubroutines()) return state(rowOfBci_[bci]);
    std::span<const Variant> candidates = variantsAt(bci);
    for (const Variant& variant : candidates.first(candidates.size() - 1)) {
      bool matches = true;
      for (ReturnAddress address : variant.addresses) matches = matches && returnBciIn(address.slot) == address.bci;
      if (matches) return state(variant.row);
    }
    return state(candidates.back().row);
  }

 private:
  friend class LivenessAnalysis;
  static constexpr uint16_t kUnreachable = UINT16_MAX;

  // Says that a slot holds the address for a return to `bci`.
  struct ReturnAddress {
    int slot;
    int bci;
    bool operator==(const ReturnAddress&) const = default;
  };
  // The state of an instruction for one combination of return addresses.
  struct Variant {
    int bci;
    uint32_t row;
    std::vector<ReturnAddress> addresses;  // The live ones.
  };

  SlotState state(size_t row) const { return {&rows_[row * rowWords_], maxLocals_}; }
  std::span<const Variant> variantsAt(int bci) const;

  int maxLocals_ = 0;
  int rowWords_ = 0;
  std::vector<uint32_t> rows_;  // Instructions with equal states mostly share a row.
  std::vector<uint16_t> rowOfBci_;
  std::vector<Variant> variants_;  // Sorted by bci. Used instead of rowOfBci_ if there are subroutines.
};

}  // namespace moka
