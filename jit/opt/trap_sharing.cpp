// If nothing with an effect has run since a guard, the interpreter may as well take over there. So later guards take
// that guard's state, and LLVM, whose time goes mostly into frame states, gets one trap call for all of them.
#include <algorithm>

#include "jit/ir/graph.h"
#include "jit/opt/passes.h"

namespace moka::jit {
namespace {

// In nodes. The state's values stay in registers for this long.
constexpr int kReach = 48;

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
        // An intrinsic's guard may follow a leaf, and its state is right only if that leaf has failed.
        open = {node->state};
      }
    }
    atExit[block->id] = open;
  }
}

}  // namespace moka::jit
