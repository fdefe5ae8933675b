#include "jit/policy/compile_counts.h"

#include <fmt/core.h>

#include "runtime/base/counters.h"

namespace moka::jit {
namespace {

void noteLast(const CompileTask& task, const counters::Text& method, const counters::Number& kind) {
  constexpr int kWholeMethod = 1, kFromLoop = 2;  // The values that sun.management.MethodInfo uses.
  method.set(fmt::format("{} {}", task.method->holder->name, task.method->name));
  kind.set(task.isOsr() ? kFromLoop : kWholeMethod);
}

}  // namespace

void countInstalled(const CompileTask& task, const CodeImage& image) {
  auto codeBytes = static_cast<int64_t>(image.size);
  counters::compilations.add(1);
  counters::compiledCodeBytes.add(codeBytes);
  counters::compiledMethodBytes.add(codeBytes + int64_t{sizeof(CompiledMethod)});
  counters::lastCompiledBytes.set(task.method->codeLength);
  noteLast(task, counters::lastCompiledMethod, counters::lastCompiledKind);
}

void countRefused(const CompileTask& task) {
  counters::refusedCompilations.add(1);
  noteLast(task, counters::lastRefusedMethod, counters::lastRefusedKind);
}

void countDiscarded(const CompileTask& task) {
  counters::discardedCompilations.add(1);
  noteLast(task, counters::lastDiscardedMethod, counters::lastDiscardedKind);
}

}  // namespace moka::jit
