// The counters that jps, jstat and VisualVM read, and whose values the VM keeps elsewhere. They have HotSpot's names.
#pragma once

#include <vector>

#include "runtime/base/perf_data.h"
#include "runtime/object/collector.h"

namespace moka::counters {

// Adds the constant texts that describe this VM and its command line.
void addDescriptions();

// The first sample adds the counters to the block, and each later one updates them.
class SampledCounters {
 public:
  void sampleClock();
  // The caller holds the thread list's mutex.
  void sampleVm();

  bool areComplete() const { return !values_.empty(); }

 private:
  // Sets the next counter, whose name is given in two parts. Every sample must set the same ones in the same order.
  void set(std::string_view group, std::string_view name, perf_data::Units units, uint64_t value);

  void sampleThreads();
  void sampleClasses();
  void sampleHeap();
  void sampleCollectors();
  void sampleCapacity(std::string_view group, const HeapUsage& usage);
  void sampleSpace(std::string_view group, const HeapUsage& usage);

  std::vector<int64_t*> values_;
  size_t next_ = 0;
  int64_t* ticks_ = nullptr;
};

}  // namespace moka::counters
