// Keeps the path on which an object escapes apart from the usual one, for as long as the object is in use.
//
//   p = new P; if (rare) sink = p; use(p)   =>   p = new P; if (rare) { sink = p; use(p) } else use(p)
//
// An object cannot be virtual on one way into a block and real on another. Once the code after the join exists twice,
// scalar replacement allocates it only on the rare path.
#include <algorithm>
#include <map>

#include "jit/ir/cfg.h"
#include "jit/ir/loops.h"
#include "jit/opt/escape/allocations.h"
#include "jit/opt/escape/steps.h"
#include "jit/opt/region_copy.h"

namespace moka::jit::escape {
namespace {

constexpr size_t kMaxCopiedNodes = 100;
constexpr uint32_t kMaxGraphSize = 8000;
// The object must be made this often for each call, and escape at most this share of the times.
constexpr double kLeastFrequency = 0.3;
constexpr double kMostEscaping = 0.2;

// The blocks in which an allocation escapes.
struct Escapes {
  Node* allocation = nullptr;
  std::vector<Block*> blocks;
};

// By node id, so that the order does not depend on addresses.
std::map<uint32_t, Escapes> findEscapes(Graph& graph) {
  std::map<uint32_t, Escapes> found;
  for (Block* block : graph.blocks) {
    for (const auto* list : {&block->phis, &block->nodes}) {
      for (Node* user : *list) {
        for (size_t i = 0; i < user->inputs.size(); i++) {
          Node* object = skipRefines(user->input(i));
          if (!isAllocation(object) || !canBeVirtual(graph, *object) || !needsRealObject(graph, *object, *user, i))
            continue;
          Escapes& escapes = found[object->id];
          escapes.allocation = object;
          if (escapes.blocks.empty() || escapes.blocks.back() != block) escapes.blocks.push_back(block);
        }
      }
    }
  }
  std::erase_if(found, [](const auto& entry) {
    return std::ranges::count(entry.second.blocks, entry.second.allocation->block) != 0;
  });
  return found;
}

class Splitter {
 public:
  Splitter(Graph& graph, const Escapes& escapes)
      : graph_(graph), object_(escapes.allocation), isLiveIn_(graph.blocks.size()), hasEscaped_(graph.blocks.size()) {
    for (Block* block : escapes.blocks) hasEscaped_[block->id] = true;
  }

  // Splits at the first join of a path on which the object has escaped with one on which it has not.
  bool run() {
    findLiveness();
    for (Block* block : graph_.blocks) {
      if (!isLiveIn_[block->id]) continue;
      std::vector<Block*> rare;
      std::ranges::copy_if(block->predecessors, std::back_inserter(rare),
                           [&](Block* from) { return hasEscaped_[from->id]; });
      if (rare.empty()) continue;
      if (rare.size() < block->predecessors.size()) return splitAt(block, rare);
      hasEscaped_[block->id] = true;
    }
    return false;
  }

 private:
  bool uses(const Node* node) const {
    bool isUsed = std::ranges::any_of(node->inputs, [&](Node* input) { return skipRefines(input) == object_; });
    forEachValue(node->state, [&](Node* value) { isUsed |= value == object_; });
    return isUsed;
  }

  void findLiveness() {
    std::vector<Block*> work;
    for (Block* block : graph_.blocks) {
      if (object_->block->dominates(block) && std::ranges::any_of(block->nodes, [&](Node* node) { return uses(node); }))
        work.push_back(block);
    }
    while (!work.empty()) {
      Block* block = work.back();
      work.pop_back();
      if (block == object_->block || isLiveIn_[block->id]) continue;
      isLiveIn_[block->id] = true;
      work.insert(work.end(), block->predecessors.begin(), block->predecessors.end());
    }
  }

  // How many of the block's nodes must be copied: all, unless the object dies in it.
  size_t lengthToCopy(const Block* block) const {
    if (std::ranges::any_of(block->successors, [&](Block* next) { return isLiveIn_[next->id]; }))
      return block->nodes.size();
    size_t length = block->nodes.size();
    while (length > 0 && !uses(block->nodes[length - 1])) length--;
    // An address must stay with its use, and a LoopEntry with its loop.
    while (length > 0 &&
           (block->nodes[length - 1]->op == Op::AddressOf || block->nodes[length - 1]->op == Op::LoopEntry))
      length++;
    return length;
  }

  bool splitAt(Block* join, std::span<Block* const> rare) {
    std::vector<Block*> region;
    size_t size = 0;
    for (Block* block : graph_.blocks) {
      if (!isLiveIn_[block->id] || !join->dominates(block)) continue;
      region.push_back(block);
      size += lengthToCopy(block);
      // The copies would only meet again at a loop around the join, in which the object is still in use.
      auto loopsBack = [&](Block* next) { return isLiveIn_[next->id] && next->id <= join->id; };
      if (size > kMaxCopiedNodes || std::ranges::any_of(block->successors, loopsBack)) return false;
    }
    std::vector<size_t> lengths;
    for (Block* block : region) lengths.push_back(lengthToCopy(block));
    for (size_t i = 0; i < region.size(); i++) {
      if (lengths[i] + 1 < region[i]->nodes.size()) splitBlock(graph_, region[i], lengths[i]);
    }
    RegionCopy copy(graph_, region, rare);
    orderBlocks(graph_);
    return true;
  }

  Graph& graph_;
  Node* object_;
  std::vector<bool> isLiveIn_;    // By block id.
  std::vector<bool> hasEscaped_;  // By block id: at its end.
};

}  // namespace

bool splitRarePath(Graph& graph) {
  if (graph.nodeCount() > kMaxGraphSize) return false;
  std::map<uint32_t, Escapes> candidates = findEscapes(graph);
  if (candidates.empty()) return false;
  LoopForest forest(graph);
  estimateFrequencies(graph, forest);
  return std::ranges::any_of(candidates, [&](const auto& entry) {
    const Escapes& escapes = entry.second;
    double made = escapes.allocation->block->frequency;
    double escaping = 0;
    for (const Block* block : escapes.blocks) escaping += block->frequency;
    return made >= kLeastFrequency && escaping <= made * kMostEscaping && Splitter(graph, escapes).run();
  });
}

}  // namespace moka::jit::escape
