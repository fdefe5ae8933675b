// What the memory beans and their notifications share about the memory pools and the collectors.
#pragma once

#include "runtime/object/heap_history.h"
#include "runtime/service/management/management.h"

namespace moka::library::management {

// Pools are numbered from 0: those of the heap, then the code cache, and last the metadata.
inline int heapPoolCount() { return static_cast<int>(collector->description().pools.size()); }
inline int codePool() { return heapPoolCount(); }
inline int metadataPool() { return heapPoolCount() + 1; }
inline int poolCount() { return heapPoolCount() + 2; }
inline constexpr int kMostPools = kMostHeapPools + 2;

// Returns the number of the pool that a MemoryPoolMXBean stands for.
int poolOf(Thread& self, Handle bean);
HeapUsage usageOf(int pool);
// Creates a java.lang.management.MemoryUsage.
Result<Handle> newUsage(Thread& self, HeapUsage usage);

// Stores a MemoryUsage for each pool in the array. The heap's pools take the given figures, and the others their
// current ones.
Result<void> fillUsages(Thread& self, Handle array, const PoolUsages& heapUsages);

CollectionKind kindOfCollector(Thread& self, Handle bean);

void addNotificationFunctions(FunctionTable& table);

}  // namespace moka::library::management
