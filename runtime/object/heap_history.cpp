#include "runtime/object/heap_history.h"

#include "runtime/object/events.h"

namespace moka::heap_history {
namespace {

// Never destroyed, because a thread may collect while the process exits.
auto* const lastOfKind = new CollectionReport[kCollectionKindCount];
std::optional<HeapUsage> collected[kMostHeapPools];
HeapUsage peaks[kMostHeapPools];

}  // namespace

void record(const WorldStopped& world, const CollectionReport& report) {
  lastOfKind[static_cast<int>(report.kind)] = report;
  for (int pool = 0; pool < std::ssize(report.after); pool++) {
    if (report.hasCollected(pool)) collected[pool] = report.after[pool];
    for (const HeapUsage& usage : {report.before[pool], report.after[pool]}) {
      if (usage.used > peaks[pool].used) peaks[pool] = usage;
    }
  }
  events::collectionEnded.announce(world, report);
}

const CollectionReport& last(CollectionKind kind) { return lastOfKind[static_cast<int>(kind)]; }

std::optional<HeapUsage> afterCollection(int pool) { return collected[pool]; }

HeapUsage& peak(int pool) { return peaks[pool]; }

}  // namespace moka::heap_history
