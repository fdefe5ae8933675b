// What optimised code costs to compile and to run, in IR nodes. It steers inlining and the order of compilations.
#pragma once

namespace moka::jit {

class Graph;

struct CodeEstimate {
  float size = 0;           // The number of nodes outside cold blocks.
  float workPerCall = 0;    // What one call executes, without its callees.
  float workPerCount = 0;   // The nodes executed for each decrement of the code's entry and loop counters.
  float secondsInLlvm = 0;  // What level 4 would take. Only for code of level 3.

  // Measures a graph that is ready for a back end.
  static CodeEstimate of(const Graph& graph);
};

}  // namespace moka::jit
