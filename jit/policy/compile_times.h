// Measures the CPU time that each level spends in each phase of compilation, for -XX:+CITime.
#pragma once

#include <cstddef>
#include <cstdint>

namespace moka::jit {

enum class Phase : uint8_t { Frontend, Passes, BackEnd };

// Times one compilation, and adds it to the totals of its level.
class PhaseTimer {
 public:
  PhaseTimer(int level, size_t bytecodeSize);

  // Adds the time since the previous call, or since construction, to this phase's total.
  void finish(Phase phase);
  // Adds the size of the generated code to the level's total.
  void countCode(size_t bytes) const;

 private:
  int level_;
  int64_t start_;
};

void printCompileTimes();

}  // namespace moka::jit
