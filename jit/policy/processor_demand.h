// How many processors the other threads of this process have lately wanted. Other processes show only in how long this
// thread waits for a processor.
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

  ProcessorDemand(double processors, Clocks start) : processors_(processors), last_(start) {}

  // Each accounts for the time since the last call, in which the thread slept, or wanted to run throughout.
  void afterRest(Clocks now) { record(now, 0); }
  void afterWork(Clocks now);

  // Whether the thread could work at little cost to the others.
  bool leavesSpareProcessor() const;

 private:
  void record(Clocks now, int64_t waitedNanos);

  double processors_;
  Clocks last_;
  double demand_ = 0;  // A moving average.
};

}  // namespace moka::jit
