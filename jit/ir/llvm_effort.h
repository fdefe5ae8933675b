// The measures of a graph on which LLVM's time depends.
#pragma once

#include <cstdint>

namespace moka::jit {

class Graph;

struct LlvmEffort {
  uint64_t nodes = 0;
  uint64_t valuesAtSafepoints = 0;  // Summed over their frame states.
  // For each phi, the square of its inputs: LLVM coalesces a copy on each edge, and each time walks all the others.
  uint64_t joins = 0;

  // Of a graph that has been through all passes.
  static LlvmEffort of(const Graph& graph);

  // A rough guess, fitted to large generated methods of several shapes. It leaves out the part that is linear.
  float seconds() const;
};

}  // namespace moka::jit
