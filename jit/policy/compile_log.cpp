#include "jit/policy/compile_log.h"

#include <fmt/core.h>

#include "jit/base/output.h"
#include "jit/ir/trace.h"
#include "jit/policy/compiler_events.h"
#include "runtime/base/flags.h"
#include "runtime/base/log.h"
#include "runtime/object/compile_commands.h"

namespace moka::jit {
namespace {

void printLine(const Method& method, int id, int level, int osrBci, bool isBlocking, std::string_view remark) {
  if (!(flags::PrintCompilation && matchesPrintFilter(method)) && !compile_commands::printsCompilation(method)) return;
  bool isOsr = osrBci != CompiledMethod::kNotOsr;
  printText(fmt::format("{:7} {:4} {}{}{}{}  {}       {}{} ({} bytes){}{}\n", log::uptimeNanos() / 1'000'000, id,
                        isOsr ? '%' : ' ', method.isSynchronized() ? 's' : ' ', method.handlerCount != 0 ? '!' : ' ',
                        isBlocking ? 'b' : ' ', level, method.shortName(), isOsr ? fmt::format(" @ {}", osrBci) : "",
                        method.codeLength, remark.empty() ? "" : "   ", remark));
}

}  // namespace

bool printsInlining(const Method& method) {
  return (flags::PrintInlining && matchesPrintFilter(method)) || compile_commands::printsInlining(method);
}

bool printsAssembly(const Method& method) {
  return (flags::PrintAssembly && matchesPrintFilter(method)) || compile_commands::printsAssembly(method);
}

void logCompilation(const CompileTask& task, int id, std::string_view remark) {
  printLine(*task.method, id, task.level, task.osrBci, !flags::BackgroundCompilation, remark);
}

void logInlining(const Graph& graph) {
  if (!printsInlining(*graph.method) || graph.trace->calls.empty()) return;
  std::string lines = fmt::format("; calls in {} at level {}\n", graph.method->shortName(), graph.level);
  for (const CallDecision& call : graph.trace->calls) {
    lines += fmt::format("{:{}}@ {:<4} {} ({} bytes)   {}\n", "", 24 + 2 * call.depth,
                         graph.trace->positions[call.position].bci, call.callee->shortName(), call.callee->codeLength,
                         call.reason);
  }
  printText(lines);
}

void logRetirement(const CompiledMethod& code) {
  compiler_events::retired.announce(code);
  printLine(*code.method, code.id, code.level, code.osrBci, false, "made not entrant");
}

void logTrap(const CompiledMethod& code, const TrapSite& trap) {
  compiler_events::trapped.announce(code, trap);
  if (!flags::PrintDeoptimization || !matchesPrintFilter(*code.method)) return;
  printText(fmt::format("{:7} {:4} trap {} at {} @ {}, in {} at level {}\n", log::uptimeNanos() / 1'000'000, code.id,
                        nameOf(static_cast<TrapReason>(trap.reason)), trap.method->shortName(), trap.bci,
                        code.method->shortName(), code.level));
}

void logDeoptimization(const CompiledMethod& code, const Scope& innermost) {
  compiler_events::deoptimized.announce(code, innermost);
  if (!flags::PrintDeoptimization || !matchesPrintFilter(*code.method)) return;
  printText(fmt::format("Deoptimizing {} (id {}, level {}) in {} at bci {}\n", code.method->shortName(), code.id,
                        code.level, innermost.method->shortName(), innermost.bci));
}

}  // namespace moka::jit
