// What the memory beans and their notifications share about the memory pools and the collectors.
#pragma once

#include "runtime/object/heap_history.h"
#include "runtime/service/management/management.h"

namespace moka::library::management {

// The pools outside the heap. They are numbered after the heap's pools.
enum OtherPool : uint8_t { kCodePool = kHeapPoolCount, kMetadataPool, kPoolCount };

// Returns the number of the pool that a MemoryPoolMXBean stands for.
int poolOf(Thread& self, Handle bean);
HeapUsage usageOf(int pool);
// Creates a java.lang.management.MemoryUsage.
Result<Handle> newUsage(Thread& self, HeapUsage usage);

// Stores a MemoryUsage for each pool in the array. The heap's pools take the given figures, and the others their
// current ones.
Result<void> fillUsages(Thread& self, Handle array, const PoolUsages& heapUsages);

bool isFullCollector(Thread& self, Handle bean);

void addNotificationFunctions(FunctionTable& table);

}  // namespace moka::library::management
