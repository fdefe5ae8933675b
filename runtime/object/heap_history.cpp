#include "runtime/object/heap_history.h"

#include "runtime/object/events.h"

namespace moka::heap_history {
namespace {

CollectionReport lastOfKind[2];
PoolUsages peaks;

}  // namespace

void record(const WorldStopped& world, const CollectionReport& report) {
  lastOfKind[report.isFull] = report;
  for (int pool = 0; pool < kHeapPoolCount; pool++) {
    for (const HeapUsage& usage : {report.before[pool], report.after[pool]}) {
      if (usage.used > peaks[pool].used) peaks[pool] = usage;
    }
  }
  events::collectionEnded.announce(world, report);
}

const CollectionReport& last(bool isFull) { return lastOfKind[isFull]; }

HeapUsage& peak(HeapPool pool) { return peaks[pool]; }

}  // namespace moka::heap_history
