// Which slots of a frame matter before each bytecode: read by the collector, OSR and the compilers' frame states.
//
// Slots are numbered locals first, then the operand stack from its bottom. A local is live if some path, through
// handlers too, reads it before writing it, and it is a reference if that read is an aload. Verified code therefore
// holds a reference there. Both slots of a long or double are live. Nothing but a read keeps `this` alive.
#pragma once

#include <bit>
#include <cstdint>
#include <memory>
#include <span>
#include <string_view>
#include <vector>

namespace moka {

struct LivenessInput {
  std::span<const uint8_t> code;
  int maxLocals = 0;
  int maxStack = 0;
  std::span<const uint8_t> exceptionTable;  // As in the Code attribute: 8 bytes an entry, without the count.

  // The descriptor of a field, method, call site or dynamic constant. For any other loadable constant only the first
  // character counts: "I", "F", "J", "D" or "L". Empty if the index names none of these.
  std::string_view (*descriptorAt)(const void* pool, uint16_t index) = nullptr;
  const void* pool = nullptr;
};

// The state before one instruction. Valid as long as its SlotLiveness.
class SlotState {
 public:
  SlotState(const uint32_t* row, int maxLocals) : row_(row), maxLocals_(maxLocals) {}

  // In slots. At an invoke it includes the arguments.
  int stackDepth() const { return static_cast<int>(row_[0]); }
  bool isLive(int local) const { return test(row_ + 1, local); }
  bool isReference(int slot) const { return test(references(), slot); }
  bool isStackReference(int depth) const { return isReference(maxLocals_ + depth); }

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

// Immutable once computed.
class SlotLiveness {
 public:
  // Null if the code is malformed: a bad opcode, target, index or stack depth, or subroutines that are too tangled.
  static std::unique_ptr<SlotLiveness> compute(const LivenessInput& input);

  bool hasSubroutines() const { return !variants_.empty(); }
  bool isReachable(int bci) const { return rowOfBci_[bci] != kUnreachable; }

  // For a reachable bci. Inside a subroutine only the stack is sure to be right: use the other form.
  SlotState at(int bci) const { return state(hasSubroutines() ? variantsAt(bci)[0].row : rowOfBci_[bci]); }

  // What is live in a subroutine depends on where it returns. returnBciIn(slot) reads a slot of the frame as a return
  // address, and gives the bci after the jsr that made it. It is not called for code without subroutines.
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

  struct ReturnAddress {
    int slot;
    int bci;
    bool operator==(const ReturnAddress&) const = default;
  };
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
  std::vector<Variant> variants_;  // By bci; used instead of rowOfBci_ if there are subroutines.
};

}  // namespace moka
