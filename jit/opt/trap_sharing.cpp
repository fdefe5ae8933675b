// The pass `share-traps`: gives a guard the frame state of an earlier guard, if nothing with an effect has run between
// them. The interpreter can then resume at the earlier point and repeat the harmless work. LLVM spends most of its time
// on frame states, and it emits one trap call for all guards that share one.
#include <algorithm>

#include "jit/ir/graph.h"
#include "jit/opt/passes.h"

namespace moka::jit {
namespace {

// For how many nodes a state may be reused. Sharing keeps its values alive for that long.
constexpr int kReach = 48;

// The frame state that the next guard may reuse, and the number of nodes since its own guard.
struct OpenState {
  FrameState* state = nullptr;
  int age = 0;
};

OpenState openAtEntry(const Block* block, const std::vector<OpenState>& atExit) {
  if (block->predecessors.empty()) return {};
  OpenState open = atExit[block->predecessors[0]->id];
  for (const Block* predecessor : block->predecessors) {
    if (predecessor->id >= block->id || atExit[predecessor->id].state != open.state) return {};
    open.age = std::max(open.age, atExit[predecessor->id].age);
  }
  return open;
}

bool hasEffect(const Node* node) {
  if (node->op == Op::CallLeaf) return node->access.alias != kAliasImmutable;
  return node->has(kWrites | kBarrier | kSafepoint);
}

}  // namespace

void shareTraps(Graph& graph) {
  std::vector<OpenState> atExit(graph.blocks.size());
  for (Block* block : graph.blocks) {
    OpenState open = openAtEntry(block, atExit);
    for (Node* node : block->nodes) {
      if (hasEffect(node) || ++open.age > kReach) open = {};
      if (node->op != Op::Guard && node->op != Op::Trap) continue;
      if (open.state != nullptr) {
        node->state = open.state;
      } else if (node->trap.reason != TrapReason::Intrinsic) {
        // An intrinsic's guard may test the result of a leaf that writes memory. Its state repeats the call, which is
        // right only if the leaf has failed, so other guards must not use it.
        open = {node->state};
      }
    }
    atExit[block->id] = open;
  }
}

}  // namespace moka::jit
