#include "runtime/object/heap_history.h"

#include "runtime/base/log.h"

namespace moka::heap_history {
namespace {

CollectionReport lastOfKind[2];
PoolUsages peaks;

}  // namespace

void record(const CollectionReport& report) {
  uint64_t id = lastOfKind[0].number + lastOfKind[1].number;
  lastOfKind[report.isFull] = report;
  for (int pool = 0; pool < kHeapPoolCount; pool++) {
    const HeapUsage& before = report.before[pool];
    const HeapUsage& after = report.after[pool];
    for (const HeapUsage& usage : {before, after}) {
      if (usage.used > peaks[pool].used) peaks[pool] = usage;
    }
    log::info(log::Tag::GcHeap, "GC({}) {}: {}K({}K)->{}K({}K)", id, kPoolNames[pool], before.used >> 10,
              before.committed >> 10, after.used >> 10, after.committed >> 10);
  }
  if (auto observe = observer.load()) observe(report);
  if (recorder != nullptr) recorder(report);
}

const CollectionReport& last(bool isFull) { return lastOfKind[isFull]; }

HeapUsage& peak(HeapPool pool) { return peaks[pool]; }

}  // namespace moka::heap_history
