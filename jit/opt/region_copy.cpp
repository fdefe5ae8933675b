#include "jit/opt/region_copy.h"

#include <algorithm>

#include "jit/ir/cfg.h"

namespace moka::jit {

Node* NodeCopier::copyNode(Node* node, Block* to) {
  Node* copy = graph_.copyNode(*node);
  for (Node*& input : copy->inputs) input = copyOf(input);
  copy->state = copyOfState(node->state);
  copy->block = to;
  return values_[node] = copy;
}

Node* NodeCopier::copyOf(Node* value) const {
  auto copy = values_.find(value);
  return copy != values_.end() ? copy->second : value;
}

FrameState* NodeCopier::copyOfState(FrameState* state) {
  if (state == nullptr) return nullptr;
  if (auto known = states_.find(state); known != states_.end()) return known->second;
  FrameState* copy = states_[state] = graph_.copyState(*state);
  copy->caller = copyOfState(state->caller);
  forEachSlot(*copy, [&](Node*& value) { value = copyOf(value); });
  return copy;
}

RegionCopy::RegionCopy(Graph& graph, std::span<Block* const> region, std::span<Block* const> entering)
    : NodeCopier(graph),
      graph_(graph),
      copies_(graph.blocks.size()),
      firstCopyId_(graph.blocks.size()),
      endOfCopyIds_(firstCopyId_ + region.size()) {
  for (Block* block : region) copies_[block->id] = graph.newBlock();
  for (Block* block : region) {
    Block* copy = copyOf(block);
    for (Node* phi : block->phis) copy->phis.push_back(copyNode(phi, copy));
    for (Node* node : block->nodes) copy->nodes.push_back(copyNode(node, copy));
    copy->probabilities.assign(block->probabilities.begin(), block->probabilities.end());
  }
  for (Block* block : region) copyEdgesInto(block, entering);
  for (Block* block : region) {
    for (size_t i = 0; i < block->successors.size(); i++) {
      Block* next = block->successors[i];
      copyOf(block)->successors.push_back(isInRegion(next) ? copyOf(next) : next);
      if (!isInRegion(next)) copyExit(block, i);
    }
  }
  for (uint32_t id = 0; id < firstCopyId_; id++) {
    if (!isInRegion(graph.blocks[id])) repairUses(graph.blocks[id]);
  }
}

// Gives the block's copy its predecessors, and its phis their inputs.
void RegionCopy::copyEdgesInto(Block* block, std::span<Block* const> entering) {
  Block* copy = copyOf(block);
  for (Node* phi : copy->phis) phi->inputs.clear();
  for (Block* from : std::vector(block->predecessors.begin(), block->predecessors.end())) {
    bool moves = std::ranges::count(entering, from) != 0;
    if (!moves && !isInRegion(from)) continue;
    size_t index = block->indexOfPredecessor(from);
    for (Node* phi : block->phis) copyOf(phi)->inputs.push_back(moves ? phi->input(index) : copyOf(phi->input(index)));
    copy->predecessors.push_back(moves ? from : copyOf(from));
    if (!moves) continue;
    removePredecessor(block, from);
    std::ranges::replace(from->successors, block, copy);
  }
}

// Lets the copy leave the region by the same edge as the original. Its phi inputs are repaired later.
void RegionCopy::copyExit(Block* block, size_t index) {
  Block* next = block->successors[index];
  size_t edge = next->indexOfPredecessor(block);
  next->predecessors.push_back(copyOf(block));
  for (Node* phi : next->phis) phi->inputs.push_back(phi->input(edge));
  if (block->successors.size() == 1) return;
  splitEdge(graph_, block, index);
  splitEdge(graph_, copyOf(block), index);
}

void RegionCopy::repairUses(Block* block) {
  // A phi that the repair itself has added already has the right inputs, and is left as it is.
  for (size_t position = 0; position < block->phis.size(); position++) {
    Node* phi = block->phis[position];
    for (size_t i = 0; i < phi->inputs.size(); i++) {
      if (isFromRegion(phi->input(i))) phi->inputs[i] = versionAtEndOf(block->predecessors[i], phi->input(i));
    }
  }
  repairedStates_.clear();
  for (size_t position = 0; position < block->nodes.size(); position++) {
    Node* node = block->nodes[position];
    node->state = repaired(node->state, block);
    for (Node*& input : node->inputs) {
      if (!isFromRegion(input)) continue;
      if (input->type != Type::Void) {
        input = versionAtEndOf(block, input);
        continue;
      }
      // A proof cannot pass through a phi. It holds here by either way, so an Anchor takes its place.
      input = graph_.newNode(Op::Anchor, Type::Void);
      input->block = block;
      block->nodes.insert(block->nodes.begin() + static_cast<ptrdiff_t>(position++), input);
    }
  }
}

// States are shared between blocks, which may need different versions of a value. So one that changes is copied.
FrameState* RegionCopy::repaired(FrameState* state, Block* block) {
  if (state == nullptr) return nullptr;
  if (auto known = repairedStates_.find(state); known != repairedStates_.end()) return known->second;
  FrameState* caller = repaired(state->caller, block);
  bool changes = caller != state->caller;
  forEachSlot(*state, [&](Node* value) { changes |= isFromRegion(value); });
  if (!changes) return repairedStates_[state] = state;
  FrameState* copy = graph_.copyState(*state);
  copy->caller = caller;
  forEachSlot(*copy, [&](Node*& value) { value = isFromRegion(value) ? versionAtEndOf(block, value) : value; });
  return repairedStates_[state] = copy;
}

// Finds which version of one of the region's values reaches the block, and adds phis where both do. The value dominated
// the block before, so every path backwards meets one of the versions.
Node* RegionCopy::versionAtEndOf(Block* block, Node* value) {
  auto isCopy = [&](const Block* it) { return firstCopyId_ <= it->id && it->id < endOfCopyIds_; };
  while (!isInRegion(block) && !isCopy(block) && block->predecessors.size() == 1) block = block->predecessors[0];
  if (isInRegion(block)) return value;
  if (isCopy(block)) return copyOf(value);
  auto [entry, isNew] = versions_.try_emplace({block, value});
  if (!isNew) return entry->second;
  Node* phi = entry->second = block->phis.emplace_back(graph_.newNode(Op::Phi, value->type));
  phi->block = block;
  if (value->type == Type::Ref) phi->refType = value->refType;
  for (Block* from : block->predecessors) phi->inputs.push_back(versionAtEndOf(from, value));
  return phi;
}

}  // namespace moka::jit
