// What optimised code costs to compile and to run, in IR nodes. It steers inlining and the order of compilations.
#pragma once

namespace moka::jit {

class Graph;

struct CodeEstimate {
  float size = 0;           // Without the cold blocks.
  float workPerCall = 0;    // What one call executes, without its callees.
  float workPerCount = 0;   // The same for each tick of the code's counters, of its entry or of any loop.
  float secondsInLlvm = 0;  // What level 4 would take. Only for code of level 3.

  // Of a graph that is ready for a back end.
  static CodeEstimate of(const Graph& graph);
};

}  // namespace moka::jit
