#include "jit/policy/compile_log.h"

#include <fmt/core.h>

#include <cstdio>
#include <ctime>

#include "jit/ir/trace.h"
#include "jit/opt/pipeline.h"
#include "jit/workbench/events.h"
#include "jit/workbench/files.h"
#include "runtime/base/flags.h"
#include "runtime/base/log.h"

namespace moka::jit {
namespace {

constexpr int kLevelCount = 5;
constexpr int kPhaseCount = 3;

struct Totals {
  std::atomic<int64_t> methods;
  std::atomic<int64_t> bytecodeBytes;
  std::atomic<int64_t> codeBytes;
  std::atomic<int64_t> nanos[kPhaseCount];
};
Totals totals[kLevelCount];

int64_t threadCpuNanos() {
  timespec time{};
  if (flags::CITime) clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
  return time.tv_sec * 1'000'000'000 + time.tv_nsec;
}

void printLine(const Method& method, int id, int level, int osrBci, bool isBlocking, std::string_view remark) {
  if (!flags::PrintCompilation || !matchesPrintFilter(method)) return;
  bool isOsr = osrBci != CompiledMethod::kNotOsr;
  printText(fmt::format("{:7} {:4} {}{}{}{}  {}       {}{} ({} bytes){}{}\n", log::uptimeNanos() / 1'000'000, id,
                        isOsr ? '%' : ' ', method.isSynchronized() ? 's' : ' ', method.handlerCount != 0 ? '!' : ' ',
                        isBlocking ? 'b' : ' ', level, method.shortName(), isOsr ? fmt::format(" @ {}", osrBci) : "",
                        method.codeLength, remark.empty() ? "" : "   ", remark));
}

}  // namespace

// A closed output is no reason to stop.
void printText(std::string_view text) {
  std::string standard = workbench::standardText(text);
  std::fwrite(standard.data(), 1, standard.size(), stdout);
  std::fflush(stdout);
}

bool matchesWildcards(std::string_view pattern, std::string_view text) {
  size_t star = pattern.find('*');
  if (star == std::string_view::npos) return pattern == text;
  if (!text.starts_with(pattern.substr(0, star))) return false;
  text.remove_prefix(star);
  pattern.remove_prefix(star + 1);
  // Each part between two stars is best taken at its first occurrence.
  while ((star = pattern.find('*')) != std::string_view::npos) {
    size_t at = text.find(pattern.substr(0, star));
    if (at == std::string_view::npos) return false;
    text.remove_prefix(at + star);
    pattern.remove_prefix(star + 1);
  }
  return text.ends_with(pattern);
}

bool matchesPrintFilter(const Method& method) {
  return flags::PrintFilter.empty() ||
         matchesWildcards(flags::PrintFilter, workbench::standardText(method.shortName()));
}

void logCompilation(const Task& task, int id, std::string_view remark) {
  printLine(*task.method, id, task.level, task.osrBci, !flags::BackgroundCompilation, remark);
}

void logInlining(const Graph& graph) {
  if (!flags::PrintInlining || !matchesPrintFilter(*graph.method) || graph.trace->calls.empty()) return;
  std::string lines = fmt::format("; calls in {} at level {}\n", graph.method->shortName(), graph.level);
  for (const CallDecision& call : graph.trace->calls) {
    lines += fmt::format("{:{}}@ {:<4} {} ({} bytes)   {}\n", "", 24 + 2 * call.depth,
                         graph.trace->positions[call.position].bci, call.callee->shortName(), call.callee->codeLength,
                         call.reason);
  }
  printText(lines);
}

void logRetirement(const CompiledMethod& code) {
  if (workbench::events::areWanted()) workbench::events::noteRetirement(code);
  printLine(*code.method, code.id, code.level, code.osrBci, false, "made not entrant");
}

void logTrap(const CompiledMethod& code, const TrapSite& trap) {
  if (workbench::events::areWanted()) workbench::events::noteTrap(code, trap);
  if (!flags::PrintDeoptimization || !matchesPrintFilter(*code.method)) return;
  printText(fmt::format("{:7} {:4} trap {} at {} @ {}, in {} at level {}\n", log::uptimeNanos() / 1'000'000, code.id,
                        nameOf(static_cast<TrapReason>(trap.reason)), trap.method->shortName(), trap.bci,
                        code.method->shortName(), code.level));
}

void logDeoptimization(const CompiledMethod& code, const Scope& innermost) {
  if (workbench::events::areWanted()) workbench::events::noteDeoptimization(code, innermost);
  if (!flags::PrintDeoptimization || !matchesPrintFilter(*code.method)) return;
  printText(fmt::format("Deoptimizing {} (id {}, level {}) in {} at bci {}\n", code.method->shortName(), code.id,
                        code.level, innermost.method->shortName(), innermost.bci));
}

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
  std::fflush(stdout);
}

}  // namespace moka::jit
