// How many processors the rest of the machine's work has lately wanted, as one thread of this process sees it.
#pragma once

#include <cstdint>

namespace moka::jit {

class ProcessorDemand {
 public:
  struct Clocks {
    int64_t elapsedNanos;
    int64_t processNanos;
    int64_t threadNanos;

    static Clocks now();
  };

  ProcessorDemand(int processors, Clocks start) : processors_(processors), last_(start) {}

  // Each accounts for the time since the last call, in which the thread slept, or wanted to run throughout.
  void afterRest(Clocks now) { record(now, 0); }
  void afterWork(Clocks now);

  // Whether the thread could work at little cost to the others.
  bool leavesSpareProcessor() const;

 private:
  void record(Clocks now, int64_t waitedNanos);

  int processors_;
  Clocks last_;
  double demand_ = 0;  // A moving average.
};

}  // namespace moka::jit
