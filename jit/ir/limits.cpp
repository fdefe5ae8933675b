#include "jit/ir/limits.h"

#include <fmt/core.h>

#include <ctime>
#include <optional>

#include "jit/ir/graph.h"
#include "runtime/base/workbench_flags.h"

namespace moka::jit::limits {
namespace {

constexpr uint32_t kMaxNodes = 500'000;
constexpr uint32_t kNodesBetweenTimeChecks = 256;
constexpr int kMaxLoopDepth = 100;
constexpr size_t kMaxSlots = 20'000'000;
constexpr size_t kMaxNodesForLlvm = 60'000;
constexpr size_t kMaxStateValuesForLlvm = 1'000'000;

struct Spending {
  double elapsedAtStart;
  double cpuAtStart;
  size_t slots = 0;
};
thread_local std::optional<Spending> spending;

double secondsOn(clockid_t clock) {
  timespec time{};
  clock_gettime(clock, &time);
  return static_cast<double>(time.tv_sec) + static_cast<double>(time.tv_nsec) / 1e9;
}

}  // namespace

Budget::Budget() { spending = {secondsOn(CLOCK_MONOTONIC), secondsOn(CLOCK_THREAD_CPUTIME_ID)}; }
Budget::~Budget() { spending.reset(); }

bool isOutOfTime() {
  double limit = flags::CompileTimeLimit;
  // The CPU clock takes a system call, and is never ahead of the other.
  if (!spending || limit == 0 || secondsOn(CLOCK_MONOTONIC) - spending->elapsedAtStart <= limit) return false;
  return secondsOn(CLOCK_THREAD_CPUTIME_ID) - spending->cpuAtStart > limit;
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
  size_t nodes = 0;
  size_t values = 0;
  for (const Block* block : graph.blocks) {
    nodes += block->phis.size() + block->nodes.size();
    for (const Node* node : block->nodes) forEachValue(node->state, [&](Node* /*value*/) { values++; });
  }
  if (nodes > kMaxNodesForLlvm) throw Exceeded{fmt::format("LLVM takes at most {} nodes", kMaxNodesForLlvm)};
  if (values > kMaxStateValuesForLlvm) {
    throw Exceeded{fmt::format("LLVM takes at most {} values in frame states", kMaxStateValuesForLlvm)};
  }
}

}  // namespace moka::jit::limits
