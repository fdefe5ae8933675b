// The baseline back end's form of a method: machine instructions with operand constraints, and then with registers and
// stack slots. The phases that fill it in are declared at the end, in the order in which they run.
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

// A Const or an Address. An Object is not known before it is loaded.
inline bool isNumber(const Node* value) { return value->isConst() || value->isAddress(); }

// A constant that an instruction can hold in 32 sign-extended bits.
inline bool isImmediate(const Node* value) {
  return isNumber(value) && !isFloat(value->type) && value->rawPayload == static_cast<int32_t>(value->rawPayload);
}

// Where an operand is. Outgoing and Incoming are stack arguments: of a call that this code makes, and of this method.
struct OperandLocation {
  enum class Kind : uint8_t { None, Register, Slot, Constant, Outgoing, Incoming };

  Kind kind = Kind::None;
  uint16_t index = 0;           // The register, or the number of a stack argument.
  const Node* value = nullptr;  // The owner of a Slot, or the Const, Address or Object.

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
inline constexpr uint32_t kFar = 1 << 12;  // Added for each call, loop exit or slow path on the way.
// Live only in frame states, for which a stack slot is as good as a register.
inline constexpr uint32_t kOnlyInStates = 1 << 30;
inline constexpr uint32_t kDead = UINT32_MAX;

// An input of an instruction. Instruction selection sets its constraint, and the register allocator its location.
struct Operand {
  enum class Constraint : uint8_t {
    Register,
    RegisterOrImmediate,
    Any,    // Also a stack slot or any constant.
    Fixed,  // Must be in `location`, which the instruction destroys.
    // Has no value of its own. It stands for the instruction's memory operand, or for an argument at `location`.
    Folded,
  };

  const Node* value = nullptr;
  Constraint constraint = Constraint::Register;
  // The position of the value's next use after this instruction, counted from the block's start.
  uint32_t nextUse = kDead;
  OperandLocation location = {};
};

// Which value each register holds at one point in the code.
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
  // Which operands may share their register with the result, if this is their last use.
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
  std::span<const Node*> liveReferences;  // The references that are live across this safepoint.

  std::span<Move> moves;                     // A parallel move that comes before the instruction.
  const RegisterState* registers = nullptr;  // The registers after those moves. Set only if there is a frame state.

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

// A live value, and the distance to its next use in a register.
struct LiveValue {
  const Node* value;
  uint32_t distance;
};

struct MachineBlock {
  std::span<MachineInstruction> instructions;
  std::span<LiveValue> liveIn;  // Includes the block's own phis.
  bool hasCall = false;
  RegisterState entry;
  RegisterState exit;
};

inline bool isPhiOf(const Node* value, const Block* block) { return value->block == block && value->op == Op::Phi; }

struct ValueInfo {
  static constexpr int32_t kNoSlot = -1;

  const Node* phi = nullptr;    // A phi that the value flows into, whose register or slot it should share.
  Register hint = kNoRegister;  // The register in which a later use wants it.
  bool needsSlot = false;
  // The value is stored to its slot once, where it is defined, and not at each eviction.
  bool spillsAtDefinition = false;
  float spillFrequency = 0;  // How often the stores at evictions would run in total.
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

  // Whether the move needs no instruction: source and target are the same, or the slot was written at the definition.
  bool isRedundant(const Move& move) const;

  // Offsets from the frame pointer.
  int32_t slotOffset(const Node* value) const { return -8 * (of(value).slot + 1); }
  int32_t scratchOffset() const { return -8 * (slotCount + 1); }

  const Graph& graph;
  std::pmr::monotonic_buffer_resource arena{size_t{32} << 10};
  std::vector<MachineBlock> blocks;
  std::vector<ValueInfo> values;
  int slotCount = 0;
  int scratchCount = 0;  // 1 if a slow path needs a slot in which to save a register.
  int outgoingCount = 0;
};

// Turns nodes into instructions. Each processor has its own version.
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
