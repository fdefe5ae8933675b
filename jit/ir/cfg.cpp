#include "jit/ir/cfg.h"

#include <algorithm>

namespace moka::jit {
namespace {

constexpr uint32_t kUnvisited = UINT32_MAX;

// Returns the least likely successor that has not been visited. The depth-first search then finishes the likeliest one
// last, which puts it right after the block in reverse postorder.
Block* nextUnvisitedSuccessor(const Block* block) {
  Block* next = nullptr;
  float lowest = 0;
  for (size_t i = 0; i < block->successors.size(); i++) {
    if (block->successors[i]->id == kUnvisited && (next == nullptr || block->probabilities[i] < lowest)) {
      next = block->successors[i];
      lowest = block->probabilities[i];
    }
  }
  return next;
}

Block* commonDominator(Block* a, Block* b) {
  while (a != b) {
    if (a->id > b->id) {
      a = a->dominator;
    } else {
      b = b->dominator;
    }
  }
  return a;
}

// Finds immediate dominators by iterating over the blocks in reverse postorder. One sweep is enough for a graph without
// cycles.
void findDominators(Graph& graph) {
  for (Block* block : graph.blocks) block->dominator = nullptr;
  Block* entry = graph.entry();
  for (bool again = true; again;) {
    bool changed = false;
    bool hasCycle = false;
    for (Block* block : std::span(graph.blocks).subspan(1)) {
      Block* dominator = nullptr;
      for (Block* predecessor : block->predecessors) {
        hasCycle |= predecessor->id >= block->id;
        if (predecessor != entry && predecessor->dominator == nullptr) continue;
        dominator = dominator == nullptr ? predecessor : commonDominator(dominator, predecessor);
      }
      changed |= block->dominator != dominator;
      block->dominator = dominator;
      block->dominatorDepth = dominator->dominatorDepth + 1;
    }
    again = changed && hasCycle;
  }
}

}  // namespace

void addEdge(Block* from, Block* to, float probability) {
  from->successors.push_back(to);
  from->probabilities.push_back(probability);
  to->predecessors.push_back(from);
}

void removePredecessor(Block* to, Block* from) {
  size_t index = to->indexOfPredecessor(from);
  to->predecessors.erase(to->predecessors.begin() + index);
  for (Node* phi : to->phis) phi->inputs.erase(phi->inputs.begin() + index);
}

void keepOnlySuccessor(Block* block, size_t index) {
  Block* kept = block->successors[index];
  for (Block* successor : block->successors) {
    if (successor != kept) removePredecessor(successor, block);
  }
  block->successors.assign(1, kept);
  block->probabilities.assign(1, 1);
  Node* terminator = block->terminator();
  terminator->op = Op::Jump;
  terminator->inputs.clear();
}

void moveSuccessors(Block* from, Block* to) {
  to->successors.swap(from->successors);
  to->probabilities.swap(from->probabilities);
  for (Block* successor : to->successors) successor->predecessors[successor->indexOfPredecessor(from)] = to;
}

Block* splitEdge(Graph& graph, Block* block, size_t successor) {
  Block* to = block->successors[successor];
  Block* between = block->successors[successor] = graph.newBlock();
  to->predecessors[to->indexOfPredecessor(block)] = between;
  between->predecessors.push_back(block);
  between->successors.push_back(to);
  between->probabilities.push_back(1);
  append(between, graph.newNode(Op::Jump, Type::Void));
  return between;
}

Block* splitBlock(Graph& graph, Block* block, size_t position) {
  Block* rest = graph.newBlock();
  for (Node* node : std::span(block->nodes).subspan(position)) append(rest, node);
  block->nodes.resize(position);
  moveSuccessors(block, rest);
  append(block, graph.newNode(Op::Jump, Type::Void));
  addEdge(block, rest);
  return rest;
}

void append(Block* block, Node* node) {
  node->block = block;
  block->nodes.push_back(node);
}

void insertBeforeTerminator(Block* block, Node* node) {
  node->block = block;
  block->nodes.insert(block->nodes.end() - 1, node);
}

void orderBlocks(Graph& graph) {
  for (Block* block : graph.blocks) block->id = kUnvisited;
  std::vector<Block*> order;
  order.reserve(graph.blocks.size());
  std::vector<Block*> stack{graph.entry()};
  graph.entry()->id = 0;
  while (!stack.empty()) {
    if (Block* next = nextUnvisitedSuccessor(stack.back())) {
      next->id = 0;
      stack.push_back(next);
    } else {
      order.push_back(stack.back());
      stack.pop_back();
    }
  }
  for (Block* block : graph.blocks) {
    if (block->id != kUnvisited) continue;
    for (Block* successor : block->successors) {
      if (successor->id != kUnvisited) removePredecessor(successor, block);
    }
  }
  graph.blocks.assign(order.rbegin(), order.rend());
  for (size_t i = 0; i < graph.blocks.size(); i++) graph.blocks[i]->id = i;
  findDominators(graph);
}

}  // namespace moka::jit
