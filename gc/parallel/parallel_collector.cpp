// -XX:+UseParallelGC: the standard young collection and compaction, run by several threads that steal work from each
// other.
#include "gc/generational_collector.h"
#include "gc/parallel/worker_threads.h"
#include "runtime/base/flags.h"
#include "runtime/base/machine.h"

namespace moka::gc {
namespace {

constexpr CollectorNames kNames{
    .collector = "Parallel",
    .youngGeneration = "PSYoungGen",
    .oldGeneration = "ParOldGen",
    .youngManager = "PS Scavenge",
    .fullManager = "PS MarkSweep",
    .pools = {"PS Eden Space", "PS Survivor Space", "PS Old Gen"},
};

constexpr int64_t kMaxWorkers = 256;

// One worker for each processor up to 8, and fewer beyond that, because a large machine runs out of memory bandwidth
// before it runs out of processors.
int64_t defaultWorkerCount() {
  constexpr int kFullyUsed = 8;
  int processors = machine::processorCount();
  return processors <= kFullyUsed ? processors : kFullyUsed + (processors - kFullyUsed) * 5 / 8;
}

}  // namespace

std::unique_ptr<GenerationalCollector> newParallelCollector() {
  if (flags::ParallelGCThreads == 0) flags::ParallelGCThreads = defaultWorkerCount();
  flags::ParallelGCThreads = std::min(flags::ParallelGCThreads, kMaxWorkers);
  return std::make_unique<GenerationalCollector>(kNames, std::make_unique<OldSpace>(),
                                                 std::make_unique<WorkerThreads>(flags::ParallelGCThreads));
}

}  // namespace moka::gc
