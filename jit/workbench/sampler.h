// A sampling profiler for -XX:Report. A timer on the process's CPU time sends a signal, whose handler counts the
// instruction that it interrupted.
#pragma once

#include <cstdint>
#include <map>

namespace moka::jit::workbench::sampler {

void start();
void stop();

// Makes the calling thread's samples count as time spent compiling.
void markCompilerThread();

struct Samples {
  // Counts by the compilation's id, and then by the offset in its code.
  std::map<int, std::map<uint32_t, uint32_t>> inCode;
  uint32_t interpreter = 0;  // Includes the generated stubs.
  uint32_t compilers = 0;
  uint32_t runtime = 0;  // The rest of the VM, and native libraries.

  // The number of samples in the code of the compilation with this id.
  uint32_t countIn(int id) const;
};

// Returns a copy of the samples taken so far.
Samples soFar();

}  // namespace moka::jit::workbench::sampler
