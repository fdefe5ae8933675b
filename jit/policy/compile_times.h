// -XX:+CITime: the CPU time that each level spends in each phase.
#pragma once

#include <cstddef>
#include <cstdint>

namespace moka::jit {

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
