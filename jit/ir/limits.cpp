#include "jit/ir/limits.h"

#include <fmt/core.h>

#include <optional>

#include "jit/ir/graph.h"
#include "jit/ir/llvm_effort.h"
#include "runtime/base/flags.h"
#include "runtime/base/log.h"
#include "runtime/base/machine.h"

namespace moka::jit::limits {
namespace {

constexpr uint32_t kMaxNodes = 500'000;
constexpr uint32_t kNodesBetweenTimeChecks = 256;
constexpr int kMaxLoopDepth = 100;
constexpr size_t kMaxSlots = 20'000'000;
constexpr size_t kMaxNodesForLlvm = 60'000;
constexpr size_t kMaxStateValuesForLlvm = 1'000'000;
constexpr size_t kMaxJoinsForLlvm = 100'000'000;

struct Spending {
  int64_t uptimeAtStart;
  int64_t cpuAtStart;
  size_t slots = 0;
};
thread_local std::optional<Spending> spending;

}  // namespace

Budget::Budget() { spending = {log::uptimeNanos(), machine::threadCpuNanos()}; }
Budget::~Budget() { spending.reset(); }

bool isOutOfTime() {
  auto isPastLimit = [](int64_t nanos) { return static_cast<double>(nanos) > flags::CompileTimeLimit * 1e9; };
  // The limit is on CPU time. Reading that takes a system call, so first test the elapsed time, which is never less.
  return spending && flags::CompileTimeLimit != 0 && isPastLimit(log::uptimeNanos() - spending->uptimeAtStart) &&
         isPastLimit(machine::threadCpuNanos() - spending->cpuAtStart);
}

void checkTime() {
  if (!isOutOfTime()) return;
  throw Exceeded{
      fmt::format("it takes more than {} seconds to compile (-XX:CompileTimeLimit)", flags::CompileTimeLimit)};
}

void checkNodeCount(uint32_t nodes) {
  if (nodes % kNodesBetweenTimeChecks == 0) checkTime();
  if (nodes > kMaxNodes && spending) throw Exceeded{fmt::format("its graph has more than {} nodes", kMaxNodes)};
}

void checkLoopDepth(int depth) {
  if (depth <= kMaxLoopDepth || !spending) return;
  throw Exceeded{fmt::format("its loops are nested more than {} deep", kMaxLoopDepth)};
}

void spendSlots(size_t slots) {
  if (!spending || (spending->slots += slots) <= kMaxSlots) return;
  throw Exceeded{fmt::format("its frame states have more than {} slots", kMaxSlots)};
}

void checkSizeForLlvm(const Graph& graph) {
  LlvmEffort effort = LlvmEffort::of(graph);
  size_t values = 0;
  for (const Block* block : graph.blocks) {
    for (const Node* node : block->nodes) forEachValue(node->state, [&](Node* /*value*/) { values++; });
  }
  if (effort.nodes > kMaxNodesForLlvm) throw Exceeded{fmt::format("LLVM takes at most {} nodes", kMaxNodesForLlvm)};
  if (values > kMaxStateValuesForLlvm) {
    throw Exceeded{fmt::format("LLVM takes at most {} values in frame states", kMaxStateValuesForLlvm)};
  }
  if (effort.joins > kMaxJoinsForLlvm) throw Exceeded{"too many values meet on too many paths for LLVM"};
}

}  // namespace moka::jit::limits
