// What -XX:+PrintCompilation, -XX:+PrintInlining, -XX:+PrintDeoptimization and -XX:+CITime print.
#pragma once

#include <string_view>

#include "jit/policy/compile_queue.h"

namespace moka::jit {

// Whether a text matches a pattern in which * stands for any run of characters.
bool matchesWildcards(std::string_view pattern, std::string_view text);
bool matchesPrintFilter(const Method& method);

// To the standard output in one write, so that the lines of several threads do not mix.
void printText(std::string_view text);

void logCompilation(const Task& task, int id, std::string_view remark);
void logInlining(const Graph& graph);
void logRetirement(const CompiledMethod& code);
void logTrap(const CompiledMethod& code, const TrapSite& trap);
void logDeoptimization(const CompiledMethod& code, const Scope& innermost);

enum class Phase : uint8_t { Frontend, Passes, BackEnd };

class PhaseTimer {
 public:
  PhaseTimer(int level, size_t bytecodeSize);

  // Charges the time since the last call to this phase.
  void finish(Phase phase);
  void countCode(size_t bytes) const;

 private:
  int level_;
  int64_t start_;
};

void printCompileTimes();

}  // namespace moka::jit
