// A lowered graph as x86-64 instructions, and the phases that fill it in. They run in the order declared below.
//
// Invariants once registers are allocated:
//  - A live value is in at most one register. If it is in none, or its register is not dirty, it is in its stack slot.
//  - An I32 that is not negative has a zero upper half, so it can index memory as it is.
//  - No flags are live between two instructions.
#pragma once

#include <array>
#include <cstdint>
#include <memory_resource>
#include <span>
#include <vector>

#include "jit/baseline/x86/registers.h"
#include "jit/ir/graph.h"

namespace moka::jit::baseline {

constexpr RegisterSet registersFor(Type type) { return isFloat(type) ? kFloatRegisters : kGeneralRegisters; }

template <typename Visit>
void forEachRegister(RegisterSet set, Visit visit) {
  for (; set != 0; set &= set - 1) visit(firstOf(set));
}

// A constant that an instruction can hold in 32 sign-extended bits.
inline bool isImmediate(const Node* value) {
  return value->isConst() && !isFloat(value->type) && value->asInteger() == static_cast<int32_t>(value->asInteger());
}

struct OperandLocation {
  enum class Kind : uint8_t { None, Register, Slot, Constant, Outgoing, Incoming };

  Kind kind = Kind::None;
  uint16_t index = 0;           // The register, or the number of a stack argument.
  const Node* value = nullptr;  // The owner of a Slot, or the Const or Object.

  static OperandLocation inRegister(Register reg) { return {Kind::Register, reg}; }
  static OperandLocation slotOf(const Node* value) { return {Kind::Slot, 0, value}; }
  bool isRegister() const { return kind == Kind::Register; }
  Register reg() const { return static_cast<Register>(index); }
};

struct Move {
  OperandLocation to;
  OperandLocation from;
};

// Distances to a value's next use in a register, in instructions.
inline constexpr uint32_t kFar = 1 << 12;           // Added for each call, loop exit or slow path on the way.
inline constexpr uint32_t kOnlyInStates = 1 << 30;  // Live, but content to stay in memory.
inline constexpr uint32_t kDead = UINT32_MAX;

struct Operand {
  enum class Constraint : uint8_t {
    Register,
    RegisterOrImmediate,
    Any,     // Also a stack slot or any constant.
    Fixed,   // `location` is given, and is destroyed.
    Folded,  // Has no value: it stands for the instruction's memory operand, or for an argument at `location`.
  };

  const Node* value = nullptr;
  Constraint constraint = Constraint::Register;
  uint32_t nextUse = kDead;  // After this instruction, from the start of the block.
  OperandLocation location = {};
};

struct RegisterState {
  std::array<const Node*, kRegisterCount> holders{};
  RegisterSet occupied = 0;
  RegisterSet dirty = 0;  // The holder's stack slot is not up to date.

  Register find(const Node* value) const {
    for (RegisterSet set = occupied; set != 0; set &= set - 1) {
      if (holders[firstOf(set)] == value) return firstOf(set);
    }
    return kNoRegister;
  }
};

// Where a value is, given its register if it has one.
inline OperandLocation locate(const Node* value, Register reg) {
  if (reg != kNoRegister) return OperandLocation::inRegister(reg);
  if (value->op == Op::Thread) return OperandLocation::inRegister(kThreadRegister);
  return {value->has(kFloating) ? OperandLocation::Kind::Constant : OperandLocation::Kind::Slot, 0, value};
}

struct MachineInstruction {
  // Which dying operands may give their register to the result.
  enum class Sharing : uint8_t { None, First, FirstTwo, Any };

  const Node* node = nullptr;
  const Node* access = nullptr;     // The node whose address the last two operands form.
  const Node* fused = nullptr;      // The And that a comparison tests, or the operation that a Store does in place.
  const Node* nullCheck = nullptr;  // The Guard that fails if the access faults.
  std::span<Operand> operands;
  Cond cond = Cond::Eq;
  Sharing sharing = Sharing::Any;
  RegisterSet clobbers = 0;  // Includes every fixed register.
  bool needsTemporary = false;
  Register temporary = kNoRegister;
  Register result = kNoRegister;  // Set by selection if it is fixed.

  uint32_t position = 0;
  uint32_t resultNextUse = kDead;
  std::span<const Node*> lastInState;     // Values that die in one of this instruction's frame states.
  std::span<const Node*> liveReferences;  // Across a safepoint.

  std::span<Move> moves;                     // Done all at once, before the instruction.
  const RegisterState* registers = nullptr;  // After the moves, if there is a frame state.

  const Operand& base() const { return operands[operands.size() - 2]; }
  const Operand& index() const { return operands.back(); }
  bool isCall() const { return (clobbers & kFloatRegisters) != 0; }

  template <typename Visit>
  void forEachStateValue(Visit visit) const {
    for (const Node* holder : {node, nullCheck}) {
      if (holder == nullptr) continue;
      forEachValue(holder->state, [&](const Node* value) {
        if (value->block != nullptr) visit(value);
      });
    }
  }
};

struct LiveValue {
  const Node* value;
  uint32_t distance;
};

struct MachineBlock {
  std::span<MachineInstruction> instructions;
  std::span<LiveValue> liveIn;  // With the block's own phis.
  bool hasCall = false;
  RegisterState entry;
  RegisterState exit;
};

inline bool isPhiOf(const Node* value, const Block* block) { return value->block == block && value->op == Op::Phi; }

struct ValueInfo {
  static constexpr int32_t kNoSlot = -1;

  const Node* phi = nullptr;    // One that the value flows into.
  Register hint = kNoRegister;  // Where it is wanted.
  bool needsSlot = false;
  bool spillsAtDefinition = false;  // Its slot is then always up to date, and other stores to it are dropped.
  float spillFrequency = 0;         // Of those other stores.
  int32_t slot = kNoSlot;
};

struct MachineCode {
  explicit MachineCode(const Graph& graph) : graph(graph), blocks(graph.blocks.size()), values(graph.nodeCount()) {}

  MachineBlock& of(const Block* block) { return blocks[block->id]; }
  const MachineBlock& of(const Block* block) const { return blocks[block->id]; }
  ValueInfo& of(const Node* value) { return values[value->id]; }
  const ValueInfo& of(const Node* value) const { return values[value->id]; }

  template <typename T>
  std::span<T> copyOf(const T* items, size_t count) {
    if (count == 0) return {};
    T* copy =
        static_cast<T*>(arena.allocate(count * sizeof(*items), alignof(T)));  // NOLINT(bugprone-sizeof-expression)
    for (size_t i = 0; i < count; i++) new (copy + i) T(items[i]);
    return {copy, count};
  }
  template <typename T>
  std::span<T> copyOf(const std::vector<T>& items) {
    return copyOf(items.data(), items.size());
  }

  // A store that spillsAtDefinition makes needless, or a move within one stack slot.
  bool isRedundant(const Move& move) const;

  // From rbp.
  int32_t slotOffset(const Node* value) const { return -8 * (of(value).slot + 1); }
  int32_t scratchOffset() const { return -8 * (slotCount + 1); }

  const Graph& graph;
  std::pmr::monotonic_buffer_resource arena{size_t{32} << 10};
  std::vector<MachineBlock> blocks;
  std::vector<ValueInfo> values;
  int slotCount = 0;
  int scratchCount = 0;  // 1 if a slow path must park a register.
  int outgoingCount = 0;
};

void selectInstructions(MachineCode& code);
void findNextUses(MachineCode& code);
void allocateRegisters(MachineCode& code);
void assignStackSlots(MachineCode& code);

struct BlockLayout {
  std::vector<const Block*> order;
  std::vector<const Block*> destination;  // By id: where a jump to the block may go instead, past empty blocks.
};
BlockLayout layOutBlocks(const MachineCode& code);

}  // namespace moka::jit::baseline
