// The pass `escape`: avoids allocating objects that do not leave the compiled method.
//
//   p = new Point; p.x = a; return p.x   =>   return a
//
// It works in rounds. Each replaces the outermost objects by their fields, which may expose the objects stored in them
// to the next round. Objects that remain at the end go on the object stack if they die with the frame.
#include <algorithm>

#include "jit/opt/escape/allocations.h"
#include "jit/opt/escape/steps.h"
#include "jit/opt/passes.h"
#include "runtime/base/flags.h"

namespace moka::jit {
namespace {

constexpr int kMaxRounds = 8;

bool allocates(const Graph& graph) {
  return std::ranges::any_of(
      graph.blocks, [](const Block* block) { return std::ranges::any_of(block->nodes, escape::isAllocation); });
}

}  // namespace

void removeAllocations(Graph& graph) {
  if (!flags::DoEscapeAnalysis) return;
  escape::Report report(graph);
  for (int round = 0; round < kMaxRounds && flags::EliminateAllocations && allocates(graph); round++) {
    bool changed = escape::replaceByScalars(graph, report) || escape::unrollShortLoops(graph) ||
                   (flags::PartialEscapeAnalysis && escape::splitRarePath(graph));
    if (!changed) break;
    simplify(graph);
    removeDeadCode(graph);
  }
  for (Block* block : graph.blocks) std::erase_if(block->nodes, [](Node* node) { return node->op == Op::Checkpoint; });
  if (allocates(graph)) escape::allocateOnStack(graph, report);
  report.noteRuntimeAllocations();
  report.print();
}

}  // namespace moka::jit
