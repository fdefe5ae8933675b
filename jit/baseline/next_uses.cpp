// Liveness analysis for the register allocator. For each live value it also finds the distance to its next use in a
// register, so that the allocator can evict the value that is needed last. Unlikely edges and calls count as long. A
// use in a frame state keeps a value alive, but does not need a register.
#include <algorithm>
#include <utility>

#include "jit/baseline/machine_code.h"

namespace moka::jit::baseline {
namespace {

// Adds to a distance, without passing kOnlyInStates.
uint32_t later(uint32_t distance, uint32_t by) { return std::min(distance + by, kOnlyInStates); }

// A sparse set of values with their distances, which can be cleared in constant time.
class LiveSet {
 public:
  explicit LiveSet(size_t nodeCount) : indices_(nodeCount) {}

  const std::vector<LiveValue>& values() const { return values_; }
  void clear() { values_.clear(); }
  uint32_t distanceOf(const Node* value) const {
    return contains(value) ? values_[indices_[value->id]].distance : kDead;
  }

  // Adds the value, or shortens its distance if it is already there. Returns true if it was not.
  bool add(const Node* value, uint32_t distance) {
    if (contains(value)) {
      uint32_t& known = values_[indices_[value->id]].distance;
      known = std::min(known, distance);
      return false;
    }
    indices_[value->id] = values_.size();
    values_.push_back({value, distance});
    return true;
  }

  void remove(const Node* value) {
    if (!contains(value)) return;
    values_[indices_[value->id]] = values_.back();
    indices_[values_.back().value->id] = indices_[value->id];
    values_.pop_back();
  }

 private:
  bool contains(const Node* value) const {
    return indices_[value->id] < values_.size() && values_[indices_[value->id]].value == value;
  }

  std::vector<uint32_t> indices_;
  std::vector<LiveValue> values_;
};

bool isAllocated(const Node* value) { return value != nullptr && value->block != nullptr; }

class NextUses {
 public:
  explicit NextUses(MachineCode& code)
      : code_(code), live_(code.graph.nodeCount()), ownUses_(code.blocks.size()), stale_(code.blocks.size()) {}

  // One backward sweep settles the blocks from which no loop can be reached. The others are iterated to a fixed point,
  // and then annotated again.
  void run() {
    const std::vector<Block*>& blocks = code_.graph.blocks;
    std::vector<bool> changed(blocks.size());
    for (size_t id = blocks.size(); id-- > 0;) {
      number(code_.blocks[id]);
      stale_[id] = false;
      annotate(blocks[id]);
      publish(blocks[id]);
    }
    while (std::ranges::find(stale_, true) != stale_.end()) {
      for (size_t id = blocks.size(); id-- > 0;) {
        if (!stale_[id]) continue;
        stale_[id] = false;
        if (!changed[id]) summarize(blocks[id]);
        changed[id] = true;
        propagate(blocks[id]);
      }
    }
    for (const Block* block : blocks) {
      if (changed[block->id]) annotate(block);
    }
  }

 private:
  static void number(MachineBlock& block) {
    uint32_t position = 0;
    for (MachineInstruction& instruction : block.instructions) {
      instruction.position = position;
      position = later(position, instruction.isCall() ? kFar : 1);
    }
  }

  static uint32_t edgeLength(const Block* from, size_t index) {
    const Block* to = from->successors[index];
    if (to->isCold && !from->isCold) return 16 * kFar;
    if (to->loopDepth < from->loopDepth) return kFar;
    float probability = index < from->probabilities.size() ? from->probabilities[index] : 1;
    return probability >= 0.3F ? 0 : probability >= 0.05F ? 20 : 200;
  }

  void loadLiveOut(const Block* block) {
    const MachineInstruction& last = code_.of(block).instructions.back();
    live_.clear();
    for (size_t i = 0; i < block->successors.size(); i++) {
      const Block* successor = block->successors[i];
      uint32_t offset = later(last.position, edgeLength(block, i) + (last.isCall() ? kFar : 1));
      size_t edge = successor->phis.empty() ? 0 : successor->indexOfPredecessor(block);
      for (auto [value, distance] : code_.of(successor).liveIn) {
        const Node* source = isPhiOf(value, successor) ? value->input(edge) : value;
        if (isAllocated(source)) live_.add(source, later(distance, offset));
      }
    }
  }

  // Updates live_ from after the instruction to before it, and records the next uses and live references in the
  // instruction.
  void stepBack(MachineInstruction& instruction) {
    instruction.resultNextUse = live_.distanceOf(instruction.node);
    live_.remove(instruction.node);

    found_.clear();
    instruction.forEachStateValue([&](const Node* value) {
      if (live_.add(value, kOnlyInStates)) found_.push_back(value);
    });
    instruction.lastInState = code_.copyOf(found_);

    if (instruction.node->has(kSafepoint)) {
      found_.clear();
      for (LiveValue live : live_.values()) {
        if (live.value->type == Type::Ref) found_.push_back(live.value);
      }
      instruction.liveReferences = code_.copyOf(found_);
    }
    for (Operand& operand : instruction.operands) {
      if (isAllocated(operand.value)) operand.nextUse = live_.distanceOf(operand.value);
    }
    for (const Operand& operand : instruction.operands) {
      if (isAllocated(operand.value)) live_.add(operand.value, instruction.position);
    }
  }

  void walkBack(const Block* block) {
    std::span<MachineInstruction> instructions = code_.of(block).instructions;
    for (size_t i = instructions.size(); i-- > 0;) stepBack(instructions[i]);
  }

  void annotate(const Block* block) {
    loadLiveOut(block);
    walkBack(block);
  }

  // Computes ownUses_ for the block, so that propagate() need not look at its operands again.
  void summarize(const Block* block) {
    live_.clear();
    walkBack(block);
    ownUses_[block->id] = code_.copyOf(live_.values());
  }

  void propagate(const Block* block) {
    loadLiveOut(block);
    for (const MachineInstruction& instruction : code_.of(block).instructions) live_.remove(instruction.node);
    for (auto [value, distance] : ownUses_[block->id]) live_.add(value, distance);
    publish(block);
  }

  // Makes live_ the block's live-in set. If that changes it, the predecessors must be looked at again. Sets only grow
  // and distances only shrink, so the iteration ends.
  void publish(const Block* block) {
    std::span<LiveValue>& liveIn = code_.of(block).liveIn;
    if (liveIn.size() != live_.values().size()) {
      liveIn = code_.copyOf(live_.values());
    } else if (std::ranges::any_of(liveIn, [&](LiveValue old) { return live_.distanceOf(old.value) < old.distance; })) {
      std::ranges::copy(live_.values(), liveIn.begin());
    } else {
      return;
    }
    for (const Block* predecessor : block->predecessors) stale_[predecessor->id] = true;
  }

  MachineCode& code_;
  LiveSet live_;
  std::vector<std::span<LiveValue>> ownUses_;  // By block: what it reads before it defines it.
  std::vector<bool> stale_;
  std::vector<const Node*> found_;
};

}  // namespace

void findNextUses(MachineCode& code) { NextUses(code).run(); }

}  // namespace moka::jit::baseline
