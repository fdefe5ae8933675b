// What the collections so far have done to the heap's pools, for the management beans.
//
// Only a collection changes it, so a Running thread may read it without a lock.
#pragma once

#include <optional>

#include "runtime/object/collector.h"

namespace moka {

struct CollectionReport {
  CollectionKind kind = CollectionKind::Young;
  bool hasCollectedOld = false;  // Whether `after` has the old pools without their garbage.
  uint64_t number = 0;           // Among those of its kind, from 1.
  std::string_view cause{};      // A literal.
  int64_t startNanos = 0;        // As log::uptimeNanos().
  int64_t endNanos = 0;
  PoolUsages before{};
  PoolUsages after{};

  bool hasCollected(int pool) const {
    return hasCollectedOld ||
           (kind == CollectionKind::Young && collector->description().pools[pool].role != PoolRole::Old);
  }
};

namespace heap_history {

// Records a collection, and announces events::collectionEnded. The collector calls it at the end of each one.
void record(const WorldStopped& world, const CollectionReport& report);

// The report of the last collection of a kind. Its number is 0 if there has been none.
const CollectionReport& last(CollectionKind kind);

// The pool's usage after the last collection of it, if there has been one.
std::optional<HeapUsage> afterCollection(int pool);

// The fullest that a collection has found the pool since its peak was reset.
HeapUsage& peak(int pool);

}  // namespace heap_history
}  // namespace moka
