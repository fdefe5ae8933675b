// The pass `merge-locks`: keeps holding a lock that is released and at once taken again.
//
//   lock b; A; unlock b; x = y + 1; lock b; B; unlock b   =>   lock b; A; x = y + 1; B; unlock b
//
// No other thread can tell, since it might as well have been too slow to get the lock in between. That stretch never
// spans a loop's back edge, so others wait only a bounded time longer.
//
// Invariant: nothing in between has a frame state, as that would not list the lock.
#include <algorithm>

#include "jit/ir/graph.h"
#include "jit/opt/passes.h"
#include "runtime/base/flags.h"

namespace moka::jit {
namespace {

constexpr size_t kMaxNodesBetween = 32;

bool mayRunLocked(const Node* node) {
  if (node->op == Op::Load || node->op == Op::Store) return node->access.ordering == Ordering::Plain;
  return node->has(kPure) || node->op == Op::Anchor;
}

void mergeIn(Block* block) {
  ArenaVector<Node*>& nodes = block->nodes;
  for (size_t exit = 0; exit < nodes.size(); exit++) {
    if (nodes[exit] == nullptr || nodes[exit]->op != Op::MonitorExit) continue;
    size_t next = exit + 1;
    while (next - exit <= kMaxNodesBetween && mayRunLocked(nodes[next])) next++;
    if (nodes[next]->op != Op::MonitorEnter || unrefined(nodes[next]->input(0)) != unrefined(nodes[exit]->input(0)))
      continue;
    nodes[exit] = nodes[next] = nullptr;
    exit = next;
  }
  std::erase(nodes, nullptr);
}

}  // namespace

void mergeLocks(Graph& graph) {
  if (!flags::EliminateLocks) return;
  for (Block* block : graph.blocks) mergeIn(block);
}

}  // namespace moka::jit
