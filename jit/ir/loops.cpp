#include "jit/ir/loops.h"

#include <algorithm>

namespace moka::jit {
namespace {

constexpr double kMostTurns = 1000;

float probabilityOf(const Block* from, const Block* to) {
  size_t index = std::find(from->successors.begin(), from->successors.end(), to) - from->successors.begin();
  return from->probabilities[index];
}

// Sets the frequencies of `blocks` relative to one execution of the first. `turns` gives, by block id, the expected
// turns of the loop that the block heads, or 1.
void propagate(std::span<Block* const> blocks, const std::vector<double>& turns) {
  blocks.front()->frequency = 1;
  for (Block* block : blocks.subspan(1)) {
    double sum = 0;
    for (Block* predecessor : block->predecessors) {
      if (predecessor->id < block->id) sum += predecessor->frequency * probabilityOf(predecessor, block);
    }
    block->frequency = std::clamp(sum * turns[block->id], 1e-12, 1e12);
  }
}

}  // namespace

bool Loop::alwaysRuns(const Block* block) const {
  return std::all_of(latches.begin(), latches.end(), [block](Block* latch) { return block->dominates(latch); });
}

LoopForest::LoopForest(const Graph& graph) : innermost_(graph.blocks.size()) {
  for (size_t i = graph.blocks.size(); i-- > 0;) {
    Block* header = graph.blocks[i];
    Loop loop;
    for (Block* predecessor : header->predecessors) {
      if (predecessor->id >= header->id && header->dominates(predecessor)) {
        loop.latches.push_back(predecessor);
      } else {
        loop.preheader = predecessor;
      }
    }
    if (loop.latches.empty()) continue;
    if (loop.latches.size() + 1 != header->predecessors.size()) loop.preheader = nullptr;
    loop.header = header;
    collectBody(loops_.emplace_back(std::move(loop)));
  }
  for (Block* block : graph.blocks) {
    for (Loop* loop = innermostAt(block); loop != nullptr; loop = loop->parent) loop->blocks.push_back(block);
  }
}

// Walks back from the latches to the header. Inner loops have been found already, and become children of this one.
void LoopForest::collectBody(Loop& loop) {
  innermost_[loop.header->id] = &loop;
  std::vector<Block*> work = loop.latches;
  while (!work.empty()) {
    Block* block = work.back();
    work.pop_back();
    if (Loop* inner = innermostAt(block)) {
      while (inner->parent != nullptr) inner = inner->parent;
      if (inner == &loop) continue;
      inner->parent = &loop;
      loop.isInnermost = false;
      block = inner->header;
    } else {
      innermost_[block->id] = &loop;
    }
    work.insert(work.end(), block->predecessors.begin(), block->predecessors.end());
  }
}

bool LoopForest::contains(const Loop& loop, const Block* block) const {
  const Loop* around = innermostAt(block);
  while (around != nullptr && around != &loop) around = around->parent;
  return around != nullptr;
}

void estimateFrequencies(Graph& graph, LoopForest& forest) {
  std::vector<double> turns(graph.blocks.size(), 1);
  for (Loop& loop : forest.loops()) {
    propagate(loop.blocks, turns);
    double repeats = 0;
    for (Block* latch : loop.latches) repeats += latch->frequency;
    turns[loop.header->id] = 1 / std::max(1 - repeats, 1 / kMostTurns);
  }
  propagate(graph.blocks, turns);

  for (Block* block : graph.blocks) {
    block->loopDepth = 0;
    for (Loop* loop = forest.innermostAt(block); loop != nullptr; loop = loop->parent) block->loopDepth++;
    block->isCold = block != graph.entry();
    for (Block* predecessor : block->predecessors) {
      if (predecessor->id < block->id && !predecessor->isCold && probabilityOf(predecessor, block) > kColdProbability) {
        block->isCold = false;
      }
    }
  }
}

}  // namespace moka::jit
