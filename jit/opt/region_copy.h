// Copies parts of a graph, for the passes that make several versions of the same code.
#pragma once

#include <map>
#include <unordered_map>

#include "jit/ir/graph.h"

namespace moka::jit {

// Copies nodes, such that each copy uses the copies of its inputs and of the values in its frame state.
class NodeCopier {
 public:
  explicit NodeCopier(Graph& graph) : graph_(graph) {}

  // The copy is not yet listed in its block.
  Node* copyNode(Node* node, Block* to);
  // Makes later copies use `value` in place of `original`.
  void substitute(const Node* original, Node* value) { values_[original] = value; }
  // The node itself if it has no copy.
  Node* copyOf(Node* value) const;

 private:
  FrameState* copyOfState(FrameState* state);

  Graph& graph_;
  std::unordered_map<const Node*, Node*> values_;
  std::unordered_map<const FrameState*, FrameState*> states_;
};

// Makes a second version of a region: blocks in reverse postorder, of which only the first has predecessors outside,
// and those are not reached from the region by a back edge. The `entering` ones among them lead to the copy from now
// on.
//
// Both versions go on to the same blocks, and code there gets phis for the values of the region that it uses. The
// caller must then call orderBlocks().
class RegionCopy : NodeCopier {
 public:
  RegionCopy(Graph& graph, std::span<Block* const> region, std::span<Block* const> entering);

  using NodeCopier::copyOf;
  Block* copyOf(const Block* block) const { return copies_[block->id]; }

 private:
  bool isInRegion(const Block* block) const { return block->id < copies_.size() && copies_[block->id] != nullptr; }
  bool isFromRegion(const Node* value) const {
    return value != nullptr && value->block != nullptr && isInRegion(value->block);
  }
  void copyEdgesInto(Block* block, std::span<Block* const> entering);
  void copyExit(Block* block, size_t index);
  void repairUses(Block* block);
  FrameState* repaired(FrameState* state, Block* block);
  Node* versionAtEndOf(Block* block, Node* value);

  Graph& graph_;
  std::vector<Block*> copies_;  // By block id.
  uint32_t firstCopyId_;
  uint32_t endOfCopyIds_;
  std::map<std::pair<const Block*, const Node*>, Node*> versions_;
  std::unordered_map<const FrameState*, FrameState*> repairedStates_;  // For the block that is being repaired.
};

}  // namespace moka::jit
