// Estimates how many processors the other threads of this process have recently wanted, so that a compiler thread can
// tell whether its work would slow the program. Other processes count only through the time that this thread has had to
// wait for a processor.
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

  // Both update the estimate for the time since the last update. Call afterRest() if the thread slept during that time,
  // and afterWork() if it wanted to run throughout.
  void afterRest(Clocks now) { record(now, 0); }
  void afterWork(Clocks now);

  // Whether enough processor time is free for this thread to work at little cost to the others. Code from an
  // earlier run counts as work of this thread's, by the time that it took then.
  bool leavesSpareProcessor(int64_t sparedNanos = 0) const;

 private:
  void record(Clocks now, int64_t waitedNanos);

  double processors_;
  Clocks last_;
  double demand_ = 0;  // In processors. An exponential moving average.
};

}  // namespace moka::jit
