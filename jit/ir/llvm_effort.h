// Estimates how long LLVM will take to compile a graph, from the three measures with which its time grows fastest.
#pragma once

#include <cstdint>

namespace moka::jit {

class Graph;

struct LlvmEffort {
  uint64_t nodes = 0;
  uint64_t valuesAtSafepoints = 0;  // The values in the frame states of all safepoints.
  // The sum over all phis of the square of their inputs. LLVM coalesces a copy on each incoming edge, and each time
  // walks all the other edges.
  uint64_t joins = 0;

  // Measures a graph that has been through all passes.
  static LlvmEffort of(const Graph& graph);

  // A rough estimate of the time that grows faster than the graph. It was fitted to large generated methods of several
  // shapes, and leaves out the linear part.
  float seconds() const;
};

}  // namespace moka::jit
