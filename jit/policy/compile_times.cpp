#include "jit/policy/compile_times.h"

#include <fmt/core.h>

#include <atomic>

#include "jit/base/output.h"
#include "jit/ir/tiers.h"
#include "jit/opt/pipeline.h"
#include "runtime/base/flags.h"
#include "runtime/base/machine.h"

namespace moka::jit {
namespace {

constexpr int kPhaseCount = 3;

struct Totals {
  std::atomic<int64_t> methods;
  std::atomic<int64_t> bytecodeBytes;
  std::atomic<int64_t> codeBytes;
  std::atomic<int64_t> nanos[kPhaseCount];
};
Totals totals[kLevelCount];

int64_t threadCpuNanos() { return flags::CITime ? machine::threadCpuNanos() : 0; }

}  // namespace

PhaseTimer::PhaseTimer(int level, size_t bytecodeSize) : level_(level), start_(threadCpuNanos()) {
  totals[level].methods++;
  totals[level].bytecodeBytes += static_cast<int64_t>(bytecodeSize);
}

void PhaseTimer::finish(Phase phase) {
  int64_t now = threadCpuNanos();
  totals[level_].nanos[static_cast<int>(phase)] += now - start_;
  start_ = now;
}

void PhaseTimer::countCode(size_t bytes) const { totals[level_].codeBytes += static_cast<int64_t>(bytes); }

void printCompileTimes() {
  printText("level  methods  bytecode KB  code KB  frontend ms  passes ms  back end ms\n");
  for (int level = 1; level < kLevelCount; level++) {
    const Totals& row = totals[level];
    printText(fmt::format("{:5} {:8} {:12} {:8} {:12.1f} {:10.1f} {:12.1f}\n", level, row.methods.load(),
                          row.bytecodeBytes / 1024, row.codeBytes / 1024, row.nanos[0] / 1e6, row.nanos[1] / 1e6,
                          row.nanos[2] / 1e6));
  }
  printPassTimes();
}

}  // namespace moka::jit
