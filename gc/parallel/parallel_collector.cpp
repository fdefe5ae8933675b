// -XX:+UseParallelGC: the standard young collection and compaction, run by several threads that steal work from each
// other.
#include "gc/generational_collector.h"
#include "gc/worker_threads.h"

namespace moka::gc {
namespace {

CollectorDescription describe() {
  return {
      .name = "Parallel",
      .youngGeneration = "PSYoungGen",
      .oldGeneration = "ParOldGen",
      .managers = {{"PS Scavenge", "ParallelScavenge"}, {"PS MarkSweep", "ParallelOld"}},
      .pools = {
          {"PS Eden Space", PoolRole::Eden}, {"PS Survivor Space", PoolRole::Survivor}, {"PS Old Gen", PoolRole::Old}}};
}

}  // namespace

std::unique_ptr<ManagedHeap> newParallelCollector() {
  return std::make_unique<GenerationalCollector>(describe(), std::make_unique<OldSpace>(), newWorkerThreads());
}

}  // namespace moka::gc
