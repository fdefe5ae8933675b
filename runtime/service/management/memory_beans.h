// The memory pools and collectors, as their beans and their notifications see them.
#pragma once

#include "runtime/object/heap_history.h"
#include "runtime/service/management/management.h"

namespace moka::library::management {

// After those of the heap.
enum OtherPool : uint8_t { kCodePool = kHeapPoolCount, kMetadataPool, kPoolCount };

int poolOf(Thread& self, Handle bean);
HeapUsage usageOf(int pool);
Result<Handle> newUsage(Thread& self, HeapUsage usage);

// Fills an array that has an element for each pool.
Result<void> fillUsages(Thread& self, Handle array, const PoolUsages& heapUsages);

bool isFullCollector(Thread& self, Handle bean);

void addNotificationFunctions(FunctionTable& table);

}  // namespace moka::library::management
