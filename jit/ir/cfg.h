// Edits to the control-flow graph, and the orders and trees that are computed from it.
//
// Invariant: no edge is critical at any time. Each successor of a block with several has that block as its only
// predecessor, so what a branch proves holds throughout the blocks that its successor dominates.
#pragma once

#include "jit/ir/graph.h"

namespace moka::jit {

// Adds an edge at both of its ends. The caller must then add an input to each phi of `to`.
void addEdge(Block* from, Block* to, float probability = 1);
// Takes `from` out of the predecessors and phis of `to`. The caller updates the successors of `from`.
void removePredecessor(Block* to, Block* from);
// Turns the block's terminator into a jump to one of its successors.
void keepOnlySuccessor(Block* block, size_t index);
// Gives the successors of `from` to `to`, which has none.
void moveSuccessors(Block* from, Block* to);
// Puts an empty block on the edge to a successor, and returns it.
Block* splitEdge(Graph& graph, Block* block, size_t successor);
// Moves the nodes from this position on, and the successors, to a new block that follows. Returns that block.
Block* splitBlock(Graph& graph, Block* block, size_t position);

void append(Block* block, Node* node);
void insertBeforeTerminator(Block* block, Node* node);

// Drops unreachable blocks, sorts the rest into reverse postorder with likely successors first, and finds dominators.
void orderBlocks(Graph& graph);

// The dominators of the current block, for a pass that visits the blocks in order. Call moveTo() on each block;
// contains() then says in constant time whether another block dominates it.
class DominatorPath {
 public:
  void moveTo(const Block* block) {
    path_.resize(block->dominatorDepth + 1);
    for (; block != nullptr && path_[block->dominatorDepth] != block; block = block->dominator) {
      path_[block->dominatorDepth] = block;
    }
  }
  bool contains(const Block* block) const {
    return block->dominatorDepth < path_.size() && path_[block->dominatorDepth] == block;
  }

 private:
  std::vector<const Block*> path_;
};

}  // namespace moka::jit
