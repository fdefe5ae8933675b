// What the collections so far have done to the heap's pools, for the management beans.
//
// Only a collection changes it, so a Running thread may read it without a lock.
#pragma once

#include "runtime/object/collector.h"

namespace moka {

struct CollectionReport {
  bool isFull = false;
  uint64_t number = 0;     // Among those of its kind, from 1.
  std::string_view cause;  // A literal.
  int64_t startNanos = 0;  // As log::uptimeNanos().
  int64_t endNanos = 0;
  PoolUsages before{};
  PoolUsages after{};
};

namespace heap_history {

// Records a collection, and announces events::collectionEnded. The collector calls it at the end of each one.
void record(const WorldStopped& world, const CollectionReport& report);

// The report of the last young or full collection. Its number is 0 if there has been none.
const CollectionReport& last(bool isFull);

// The fullest that a collection has found the pool since its peak was reset.
HeapUsage& peak(HeapPool pool);

}  // namespace heap_history
}  // namespace moka
