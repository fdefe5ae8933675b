// Linear scan in its second-chance form: one walk over the blocks in reverse postorder hands out registers, and when
// none is left it splits the lifetime of the value whose next use is furthest. That value waits in its stack slot and
// competes again at its next use.
//
// A block starts with the register assignment of its hottest predecessor, and the other incoming edges get moves. So
// the cost of a slow path's spills and reloads falls on the slow path.
#include <algorithm>

#include "jit/baseline/machine_code.h"

namespace moka::jit::baseline {
namespace {

using Constraint = Operand::Constraint;
using Sharing = MachineInstruction::Sharing;

constexpr int kLoopScratchRegisters = 2;  // Left free at a loop's header for the values of its body.
constexpr uint32_t kReloadDistance = 30;  // An operand that may stay in memory is loaded if it is used again this soon.

class Allocator {
 public:
  explicit Allocator(MachineCode& code)
      : code_(code), registers_(code.values.size(), kNoRegister), nextUses_(code.values.size(), kDead) {}

  void run() {
    for (const Block* block : code_.graph.blocks) {
      enter(block);
      for (MachineInstruction& instruction : code_.of(block).instructions) allocate(instruction);
      code_.of(block).exit = state_;
      if (block->successors.size() == 1 && block->successors[0]->id <= block->id) connect(block, block->successors[0]);
    }
  }

 private:
  Register registerOf(const Node* value) const { return registers_[value->id]; }
  RegisterSet freeFor(Type type) const { return registersFor(type) & ~state_.occupied & ~pinned_; }

  void bind(const Node* value, Register reg, bool dirty) {
    state_.holders[reg] = value;
    state_.occupied |= setOf(reg);
    if (dirty) state_.dirty |= setOf(reg);
    registers_[value->id] = reg;
    snapshot_ = nullptr;
  }

  void release(Register reg) {
    if ((state_.occupied & setOf(reg)) == 0) return;
    registers_[state_.holders[reg]->id] = kNoRegister;
    state_.occupied &= ~setOf(reg);
    state_.dirty &= ~setOf(reg);
    snapshot_ = nullptr;
  }

  void spill(const Node* value, Register reg, const Block* where) {
    moves_.push_back({OperandLocation::slotOf(value), OperandLocation::inRegister(reg)});
    code_.of(value).needsSlot = true;
    code_.of(value).spillFrequency += static_cast<float>(where->frequency);
  }

  // Stores the register's value to its stack slot, unless the slot is up to date.
  void makeClean(Register reg) {
    if ((state_.dirty & setOf(reg)) == 0) return;
    spill(state_.holders[reg], reg, block_);
    state_.dirty &= ~setOf(reg);
    snapshot_ = nullptr;
  }

  void evict(Register reg) {
    makeClean(reg);
    release(reg);
  }

  // The best register for a value: that of the phi which it flows into, directly or through a few others, or else its
  // own hint.
  Register preferred(const Node* value) const {
    Register hint = code_.of(value).hint;
    for (int hops = 0; hops < 3 && (value = code_.of(value).phi) != nullptr; hops++) {
      if (code_.of(value).hint == kNoRegister) continue;
      if (value->block->id <= block_->id) return code_.of(value).hint;
      if (hint == kNoRegister) hint = code_.of(value).hint;
    }
    return hint;
  }

  static Register choose(RegisterSet free, Register hint) {
    if ((free & setOf(hint)) != 0) return hint;
    return firstOf((free & ~kContested) != 0 ? free & ~kContested : free);
  }

  // Finds a register that this instruction does not use yet, and pins it. If none is free, it evicts the value whose
  // next use is furthest.
  Register take(Type type, Register hint) {
    if (freeFor(type) == 0) {
      Register victim = kNoRegister;
      uint64_t best = 0;
      forEachRegister(registersFor(type) & ~pinned_, [&](Register reg) {
        uint64_t score = uint64_t{nextUses_[state_.holders[reg]->id]} * 2 + ((state_.dirty & setOf(reg)) != 0 ? 1 : 2);
        if (score <= best) return;
        best = score;
        victim = reg;
      });
      evict(victim);
    }
    Register reg = choose(freeFor(type), hint);
    pinned_ |= setOf(reg);
    return reg;
  }

  // Moves or spills the values in the registers that the instruction destroys. `needed` has the registers of its
  // operands, whose values must move to another register.
  void vacate(const MachineInstruction& instruction, RegisterSet needed) {
    forEachRegister(instruction.clobbers & state_.occupied & needed, [&](Register reg) { relocate(reg); });
    forEachRegister(instruction.clobbers & state_.occupied, [&](Register reg) {
      const Node* value = state_.holders[reg];
      uint32_t nextUse = nextUses_[value->id];
      bool isIdle = nextUse - instruction.position >= 2 * kFar && (state_.dirty & setOf(reg)) == 0;
      if (nextUse == kDead) {
        release(reg);
      } else if (freeFor(value->type) != 0 && !isIdle) {
        relocate(reg);
      } else {
        evict(reg);
      }
    });
  }

  void relocate(Register from) {
    const Node* value = state_.holders[from];
    bool dirty = (state_.dirty & setOf(from)) != 0;
    Register to = take(value->type, kNoRegister);
    moves_.push_back({OperandLocation::inRegister(to), OperandLocation::inRegister(from)});
    release(from);
    bind(value, to, dirty);
  }

  void place(Operand& operand, uint32_t position) {
    const Node* value = operand.value;
    operand.location = locate(value, registerOf(value));
    if (operand.location.isRegister()) return;
    if (operand.constraint == Constraint::RegisterOrImmediate && isImmediate(value)) return;
    if (operand.constraint == Constraint::Any &&
        (operand.nextUse - position > kReloadDistance || freeFor(value->type) == 0)) {
      return;
    }
    Register reg = take(value->type, value->block != nullptr ? preferred(value) : kNoRegister);
    moves_.push_back({OperandLocation::inRegister(reg), operand.location});
    operand.location = OperandLocation::inRegister(reg);
    if (value->block != nullptr) bind(value, reg, false);
  }

  // Brings each operand to a place that meets its constraint. The moves form one parallel move, in which all sources
  // are read before any target is written. That is right because a register is pinned once it is a target or an
  // operand.
  void placeOperands(MachineInstruction& instruction) {
    RegisterSet needed = 0;
    for (const Operand& operand : instruction.operands) {
      if (operand.value == nullptr) continue;
      nextUses_[operand.value->id] = operand.nextUse;
      if (operand.constraint == Constraint::Fixed) {
        moves_.push_back({operand.location, locate(operand.value, registerOf(operand.value))});
      } else {
        needed |= setOf(registerOf(operand.value));
      }
    }
    if (instruction.node->onException == OnException::Catch) {
      for (LiveValue live : code_.of(block_->successors[1]).liveIn) makeClean(registerOf(live.value));
    }
    pinned_ = instruction.clobbers | needed;
    if (instruction.clobbers != 0) vacate(instruction, needed);
    for (Operand& operand : instruction.operands) {
      if (operand.value != nullptr && operand.constraint != Constraint::Fixed) place(operand, instruction.position);
    }
    if (instruction.needsTemporary) instruction.temporary = take(Type::I64, kNoRegister);
  }

  Register chooseResult(const MachineInstruction& instruction) {
    const Node* node = instruction.node;
    size_t sharers =
        instruction.sharing == Sharing::Any ? instruction.operands.size() : static_cast<size_t>(instruction.sharing);
    RegisterSet dying = 0;
    for (const Operand& operand : instruction.operands.first(sharers)) {
      if (operand.location.isRegister() && operand.nextUse == kDead) dying |= setOf(operand.location.reg());
    }
    dying &= registersFor(node->type) & ~instruction.clobbers;

    Register hint = preferred(node);
    // A two-address instruction overwrites an operand. Following the hint would then add a move here, only to save one
    // later.
    bool hintCostsMove = dying != 0 && instruction.sharing != Sharing::Any && code_.of(node).phi == nullptr;
    if ((dying & setOf(hint)) != 0 || ((freeFor(node->type) & setOf(hint)) != 0 && !hintCostsMove)) return hint;
    return dying != 0 ? firstOf(dying) : take(node->type, kNoRegister);
  }

  void allocate(MachineInstruction& instruction) {
    const Node* node = instruction.node;
    moves_.clear();
    placeOperands(instruction);
    if (node->type != Type::Void && instruction.result == kNoRegister) instruction.result = chooseResult(instruction);
    instruction.moves = code_.copyOf(moves_);
    if (node->has(kHasState) || instruction.nullCheck != nullptr) {
      if (snapshot_ == nullptr) snapshot_ = code_.copyOf(&state_, 1).data();
      instruction.registers = snapshot_;
    }

    for (const Operand& operand : instruction.operands) {
      if (operand.value != nullptr && operand.nextUse == kDead) release(registerOf(operand.value));
    }
    for (const Node* value : instruction.lastInState) release(registerOf(value));
    if (instruction.resultNextUse == kDead) return;
    nextUses_[node->id] = instruction.resultNextUse;
    bind(node, instruction.result, true);
    const Node* phi = code_.of(node).phi;
    if (phi != nullptr && code_.of(phi).hint == kNoRegister) code_.of(phi).hint = instruction.result;
  }

  bool isAllocated(const Block* block) const { return block->id < block_->id; }

  // Sets up the registers at the start of a block, and adds moves to the incoming edges that have been allocated.
  void enter(const Block* block) {
    block_ = block;
    pinned_ = 0;
    forEachRegister(state_.occupied, [&](Register reg) { release(reg); });
    for (auto [value, distance] : code_.of(block).liveIn) nextUses_[value->id] = distance;

    const Block* hottest = nullptr;
    bool isLoopHeader = false;
    for (const Block* predecessor : block->predecessors) {
      isLoopHeader |= !isAllocated(predecessor);
      if (isAllocated(predecessor) && (hottest == nullptr || predecessor->frequency > hottest->frequency)) {
        hottest = predecessor;
      }
    }
    if (hottest == nullptr) return;
    if (hottest->terminator()->onException == OnException::Catch && hottest->successors[1] == block) return;

    wanted_.assign(code_.of(block).liveIn.begin(), code_.of(block).liveIn.end());
    if (block->predecessors.size() == 1) return inherit(hottest);
    std::ranges::sort(wanted_, [](LiveValue a, LiveValue b) {
      return a.distance != b.distance ? a.distance < b.distance : a.value->id < b.value->id;
    });
    if (isLoopHeader) {
      chooseForLoop(hottest);
    } else {
      chooseForMerge(hottest);
    }
    inherit(hottest);
    placeRemaining(hottest);
    code_.of(block).entry = state_;
    for (const Block* predecessor : block->predecessors) {
      if (isAllocated(predecessor)) connect(predecessor, block);
    }
  }

  // The value that arrives for `value` on the edge: a phi's input, or else the value itself.
  static const Node* sourceOf(const Node* value, const Block* from, const Block* to) {
    return isPhiOf(value, to) ? value->input(to->indexOfPredecessor(from)) : value;
  }
  bool arrivesInRegister(const Node* value, const Block* from) const {
    return code_.of(from).exit.find(sourceOf(value, from, block_)) != kNoRegister;
  }

  // Leaves in wanted_ the values that should be in registers after a merge.
  void chooseForMerge(const Block* hottest) {
    std::erase_if(wanted_, [&](LiveValue live) {
      if (live.distance < kFar && isPhiOf(live.value, block_)) return false;
      if (!arrivesInRegister(live.value, hottest)) return true;
      if (live.distance < kFar) return false;
      double reloads = 0;
      for (const Block* from : block_->predecessors)
        reloads += arrivesInRegister(live.value, from) ? 0 : from->frequency;
      return reloads > 0.2 * block_->frequency;
    });
  }

  // How many registers of this kind are left over on the loop's likely paths. Far below 0 if those paths make calls,
  // which destroy all registers.
  int roomInLoop(bool floats) const {
    uint32_t last = 0;
    for (const Block* predecessor : block_->predecessors) last = std::max(last, predecessor->id);
    int pressure = 0;
    for (uint32_t id = block_->id; id <= last; id++) {
      const Block* member = code_.graph.blocks[id];
      if (member->loopDepth < block_->loopDepth || member->frequency < 0.1 * block_->frequency) continue;
      if (code_.of(member).hasCall) return -kRegisterCount * kRegisterCount;
      auto isOfKind = [&](LiveValue live) { return isFloat(live.value->type) == floats; };
      pressure = std::max<int>(pressure, std::ranges::count_if(code_.of(member).liveIn, isOfKind));
    }
    return std::popcount(floats ? kFloatRegisters : kGeneralRegisters) - pressure - kLoopScratchRegisters - 1;
  }

  // Leaves in wanted_ the values that should be in registers at a loop's header. Those that the loop uses are loaded
  // before it. The others are spilled before it, unless there are registers to spare.
  void chooseForLoop(const Block* hottest) {
    std::array room{roomInLoop(false), roomInLoop(true)};
    std::array left{std::popcount(kGeneralRegisters) - kLoopScratchRegisters,
                    std::popcount(kFloatRegisters) - kLoopScratchRegisters};
    for (LiveValue live : wanted_) room[isFloat(live.value->type) ? 1 : 0] += live.distance >= kFar ? 1 : 0;
    size_t kept = 0;
    for (LiveValue live : wanted_) {
      int kind = isFloat(live.value->type) ? 1 : 0;
      bool couldStay = isPhiOf(live.value, block_) || arrivesInRegister(live.value, hottest);
      if ((live.distance < kFar || (couldStay && room[kind]-- > 0)) && left[kind]-- > 0) wanted_[kept++] = live;
    }
    wanted_.resize(kept);
  }

  // Keeps each wanted value in the register that it has at the end of the predecessor.
  void inherit(const Block* from) {
    const RegisterState& exit = code_.of(from).exit;
    for (LiveValue live : wanted_) {
      Register reg = isPhiOf(live.value, block_) ? kNoRegister : exit.find(live.value);
      if (reg != kNoRegister) bind(live.value, reg, (exit.dirty & setOf(reg)) != 0);
    }
  }

  // Gives registers to the wanted values that have none yet. A phi takes that of its input if it is free.
  void placeRemaining(const Block* from) {
    for (LiveValue live : wanted_) {
      if (!isPhiOf(live.value, block_)) continue;
      Register reg = code_.of(from).exit.find(sourceOf(live.value, from, block_));
      if ((freeFor(live.value->type) & setOf(reg)) != 0) bind(live.value, reg, true);
    }
    for (auto [value, distance] : wanted_) {
      if (registerOf(value) != kNoRegister || freeFor(value->type) == 0) continue;
      bind(value, choose(freeFor(value->type), preferred(value)), isPhiOf(value, block_));
    }
    for (auto [value, distance] : code_.of(block_).liveIn) {
      if (!isPhiOf(value, block_)) continue;
      code_.of(value).hint = registerOf(value);
      code_.of(value).needsSlot = registerOf(value) == kNoRegister;
    }
  }

  // Adds the moves that turn the registers at the end of `from` into those at the start of `to`. No edge is critical,
  // so `from` ends in a Jump, which takes the moves.
  void connect(const Block* from, const Block* to) {
    const RegisterState& exit = code_.of(from).exit;
    const RegisterState& entry = code_.of(to).entry;
    moves_.clear();
    for (auto [value, distance] : code_.of(to).liveIn) {
      const Node* source = sourceOf(value, from, to);
      Register now = exit.find(source);
      Register then = entry.find(value);
      if (!isPhiOf(value, to) && (exit.dirty & setOf(now)) != 0 && (entry.dirty & setOf(then)) == 0)
        spill(value, now, from);
      if (then != kNoRegister ? then != now : isPhiOf(value, to) && source != value) {
        moves_.push_back({locate(value, then), locate(source, now)});
      }
    }
    code_.of(from).instructions.back().moves = code_.copyOf(moves_);
  }

  MachineCode& code_;
  const Block* block_ = nullptr;
  RegisterState state_;
  const RegisterState* snapshot_ = nullptr;  // A copy of state_, if one is current.
  RegisterSet pinned_ = 0;                   // The registers that the current instruction has claimed.
  std::vector<Register> registers_;          // By node.
  std::vector<uint32_t> nextUses_;           // By node, from the start of the block.
  std::vector<Move> moves_;
  std::vector<LiveValue> wanted_;
};

}  // namespace

void allocateRegisters(MachineCode& code) { Allocator(code).run(); }

}  // namespace moka::jit::baseline
