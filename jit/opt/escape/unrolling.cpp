// Unrolls short loops over small new arrays, so that scalar replacement can remove those arrays: it needs constant
// indices.
//
// A loop qualifies if it has a few constant turns and one exit, and indexes an array that would not otherwise escape.
// Its body is copied once for each turn. The original header stays as the final test, which now always exits, so the
// code after the loop can keep using its values.
#include <algorithm>
#include <unordered_map>

#include "jit/ir/cfg.h"
#include "jit/ir/value_facts.h"
#include "jit/opt/counted_loop.h"
#include "jit/opt/escape/allocations.h"
#include "jit/opt/escape/steps.h"
#include "jit/opt/region_copy.h"

namespace moka::jit::escape {
namespace {

constexpr int kMaxTurns = 16;
constexpr size_t kMaxCopiedNodes = 600;  // For one loop.
constexpr uint32_t kMaxGraphSize = 8000;
constexpr int kMaxIndexDepth = 4;

// Whether the value is computed only from constants and loop counters, so that unrolling will make it a constant.
bool followsCounters(Node* value, int depth = kMaxIndexDepth) {
  value = unrefined(value);
  if (value->isConst()) return true;
  if (depth == 0) return false;
  if (value->op == Op::Phi) {
    auto isStep = [&](Node* input) { return input->op == Op::Add && unrefined(input->input(0)) == value; };
    return value->inputs.size() == 2 && isStep(value->input(1)) && followsCounters(value->input(0), depth - 1);
  }
  return value->has(kPure) &&
         std::ranges::all_of(value->inputs, [&](Node* input) { return followsCounters(input, depth - 1); });
}

// Finds the accesses whose index follows a loop counter. It leaves out arrays that would stay real anyway, because they
// have another variable index or escape on a common path.
std::vector<Node*> findCountedAccesses(Graph& graph) {
  std::vector<Node*> accesses;
  std::vector<Node*> hopeless;
  for (Block* block : graph.blocks) {
    for (Node* user : block->nodes) {
      for (size_t i = 0; i < user->inputs.size(); i++) {
        Node* array = skipRefines(user->input(i));
        if (array->op != Op::NewArray || user->op == Op::Refine || !canBeVirtual(graph, *array)) continue;
        bool isAccess = i == 0 && (user->op == Op::Load || user->op == Op::Store);
        if (isAccess && unrefined(user->input(1))->isConst()) continue;
        if (isAccess && followsCounters(user->input(1))) {
          accesses.push_back(user);
        } else if (isAccess || block->frequency * 2 > array->block->frequency) {
          hopeless.push_back(array);
        }
      }
    }
  }
  std::erase_if(accesses,
                [&](Node* access) { return std::ranges::count(hopeless, skipRefines(access->input(0))) != 0; });
  return accesses;
}

// The number of turns, if it is a constant of at most kMaxTurns.
std::optional<int> turnsOf(Graph& graph, const Loop& loop, const CountedLoop& counted) {
  BuilderAtEnd b(graph, loop.preheader);
  Conditions needs;
  Node* turns = counted.turns(b, needs);
  if (!turns->isConst() || turns->asInteger() > kMaxTurns || !areKnownToHold(graph, needs)) return std::nullopt;
  return static_cast<int>(std::max<int64_t>(turns->asInteger(), 0));
}

// Peels one turn: puts a copy of the loop's blocks before the loop. The exit test is left out of the copy, as it is
// known to pass.
class TurnCopier : NodeCopier {
 public:
  TurnCopier(Graph& graph, const Loop& loop, const Block* body)
      : NodeCopier(graph), graph_(graph), loop_(loop), body_(body) {}

  // Returns the loop's new preheader.
  Block* copyAfter(Block* preheader) {
    Block* header = loop_.header;
    size_t entry = header->indexOfPredecessor(preheader);
    for (Node* phi : header->phis) substitute(phi, phi->input(entry));
    for (Block* block : loop_.blocks) blocks_[block] = graph_.newBlock();
    for (Block* block : loop_.blocks) copyBlock(block);

    std::vector<Node*> next;
    for (Node* phi : header->phis) next.push_back(copyOf(phi->input(1 - entry)));
    for (size_t i = 0; i < next.size(); i++) header->phis[i]->inputs[entry] = next[i];
    preheader->successors[0] = blocks_[header];
    blocks_[header]->predecessors.assign(1, preheader);
    Block* latch = blocks_[loop_.latches[0]];
    latch->successors[0] = header;
    return header->predecessors[entry] = latch;
  }

 private:
  void copyBlock(Block* block) {
    Block* copy = blocks_[block];
    if (block != loop_.header) {
      for (Block* predecessor : block->predecessors) copy->predecessors.push_back(blocks_[predecessor]);
      for (Node* phi : block->phis) copy->phis.push_back(copyNode(phi, copy));
    }
    for (Node* node : block->nodes) copy->nodes.push_back(copyNode(node, copy));
    if (block == body_->predecessors[0]) {
      copy->nodes.pop_back();
      append(copy, graph_.newNode(Op::Jump, Type::Void));
      copy->successors.assign(1, blocks_[body_]);
      copy->probabilities.assign(1, 1);
    } else {
      for (Block* successor : block->successors) copy->successors.push_back(blocks_[successor]);
      copy->probabilities.assign(block->probabilities.begin(), block->probabilities.end());
    }
  }

  Graph& graph_;
  const Loop& loop_;
  const Block* body_;
  std::unordered_map<const Block*, Block*> blocks_;
};

// The number of nodes in the loop. Empty unless it has one exit, one back edge and no inner cycle.
std::optional<size_t> sizeIfSimple(const LoopForest& forest, const Loop& loop) {
  size_t size = 0;
  int exits = 0;
  for (Block* block : loop.blocks) {
    size += block->nodes.size();
    for (Block* successor : block->successors) {
      exits += forest.contains(loop, successor) ? 0 : 1;
      if (successor->id <= block->id && successor != loop.header) return std::nullopt;
    }
  }
  return exits == 1 && loop.latches.size() == 1 ? std::optional(size) : std::nullopt;
}

// Peels all turns of the loop. Returns the block after its exit test, which the caller cuts off, or nullptr if the loop
// does not qualify.
Block* unroll(Graph& graph, const LoopForest& forest, const Loop& loop) {
  std::optional<CountedLoop> counted = CountedLoop::find(forest, loop);
  std::optional<int> turns = counted ? turnsOf(graph, loop, *counted) : std::nullopt;
  std::optional<size_t> size = turns ? sizeIfSimple(forest, loop) : std::nullopt;
  if (!counted || !turns || !size || *size * *turns > kMaxCopiedNodes) return nullptr;
  std::erase_if(loop.header->nodes, [](Node* node) { return node->op == Op::Poll || node->op == Op::Countdown; });
  Block* preheader = loop.preheader;
  for (int turn = 0; turn < *turns; turn++) preheader = TurnCopier(graph, loop, counted->body).copyAfter(preheader);
  return counted->body;
}

bool hasVariableIndex(const Graph& graph) {
  return std::ranges::any_of(graph.blocks, [](const Block* block) {
    return std::ranges::any_of(block->nodes, [](const Node* node) {
      return (node->op == Op::Load || node->op == Op::Store) && skipRefines(node->input(0))->op == Op::NewArray &&
             !unrefined(node->input(1))->isConst();
    });
  });
}

}  // namespace

bool unrollShortLoops(Graph& graph) {
  if (graph.nodeCount() > kMaxGraphSize || !hasVariableIndex(graph)) return false;
  LoopForest forest(graph);
  estimateFrequencies(graph, forest);
  std::vector<const Loop*> loops;
  for (Node* access : findCountedAccesses(graph)) {
    const Loop* loop = forest.innermostAt(access->block);
    if (loop != nullptr && loop->isInnermost && std::ranges::count(loops, loop) == 0) loops.push_back(loop);
  }
  std::vector<Block*> bodies;
  for (const Loop* loop : loops) {
    if (Block* body = unroll(graph, forest, *loop)) bodies.push_back(body);
  }
  for (Block* body : bodies) {
    Block* test = body->predecessors[0];
    keepOnlySuccessor(test, test->successors[0] == body ? 1 : 0);
  }
  if (!bodies.empty()) orderBlocks(graph);
  return !bodies.empty();
}

}  // namespace moka::jit::escape
