// Natural loops, and the block frequencies that follow from them. Both need the blocks to be in order.
#pragma once

#include <deque>
#include <vector>

#include "jit/ir/graph.h"

namespace moka::jit {

struct Loop {
  Block* header = nullptr;
  Block* preheader = nullptr;  // The header's only predecessor outside the loop, or nullptr if there are several.
  Loop* parent = nullptr;
  bool isInnermost = true;
  std::vector<Block*> blocks;   // In reverse postorder, including the blocks of inner loops.
  std::vector<Block*> latches;  // The sources of its back edges.

  // Whether every turn that reaches a back edge has passed through the block.
  bool alwaysRuns(const Block* block) const;
};

// The natural loops of a graph and their nesting. An irreducible cycle, which can be entered at several blocks, does
// not count as a loop.
class LoopForest {
 public:
  explicit LoopForest(const Graph& graph);

  // Inner loops come before the loops around them.
  std::deque<Loop>& loops() { return loops_; }
  Loop* innermostAt(const Block* block) const { return innermost_[block->id]; }
  Loop* headedBy(const Block* block) const {
    Loop* loop = innermostAt(block);
    return loop != nullptr && loop->header == block ? loop : nullptr;
  }
  bool contains(const Loop& loop, const Block* block) const;
  bool isInvariant(const Loop& loop, const Node* node) const {
    return node->block == nullptr || !contains(loop, node->block);
  }

 private:
  void collectBody(Loop& loop);

  std::deque<Loop> loops_;
  std::vector<Loop*> innermost_;
};

// Sets each block's frequency, loopDepth and isCold from the probabilities of the edges.
void estimateFrequencies(Graph& graph, LoopForest& forest);

}  // namespace moka::jit
