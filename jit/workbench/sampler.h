// Finds where the process spends its CPU time, for -XX:Report: a timer's signal counts the instruction that it stops.
#pragma once

#include <cstdint>
#include <map>

namespace moka::jit::workbench::sampler {

void start();
void stop();

// The samples of this thread count as the compilers'.
void markCompilerThread();

struct Samples {
  std::map<int, std::map<uint32_t, uint32_t>> inCode;  // By the compilation's id, and the offset in its code.
  uint32_t interpreter = 0;                            // With the stubs.
  uint32_t compilers = 0;
  uint32_t runtime = 0;  // The rest of the VM, and native libraries.

  uint32_t countIn(int id) const;
};

Samples soFar();

}  // namespace moka::jit::workbench::sampler
