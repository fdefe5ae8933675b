// The memory, memory pool and garbage collector beans. A bean is known by its name.
#include "runtime/code/code_cache.h"
#include "runtime/library/management/management.h"

namespace moka::library::management {
namespace {

constexpr int64_t kUndefined = -1;
constexpr std::string_view kHeapPool = "Java heap", kCodePool = "CodeCache", kMetadataPool = "Metaspace";
constexpr std::string_view kNonHeapManager = "Low memory manager";
constexpr std::string_view kFactory = "sun/management/ManagementFactoryHelper";

std::string nameOf(Thread& self, Handle bean) { return textOf(getField(self, bean, "name").asHandle()); }

Result<Handle> newUsage(Thread& self, HeapUsage usage) {
  return construct(self, MOKA_TRY(bootClass(self, "java/lang/management/MemoryUsage")), "(JJJJ)V",
                   {static_cast<int64_t>(usage.initial), static_cast<int64_t>(usage.used),
                    static_cast<int64_t>(usage.committed), static_cast<int64_t>(usage.max)});
}

// Pages of low memory are committed as they are first used.
HeapUsage lowMemoryUsage(size_t used, size_t max = kUndefined) { return {0, used, used, max}; }

Result<Handle> getMemoryUsage(Thread& self, bool ofHeap) {
  return newUsage(self, ofHeap ? collector->usage() : lowMemoryUsage(code_cache::usedBytes() + Arena::totalBytes()));
}

Result<Handle> getPoolUsage(Thread& self, Handle pool) {
  std::string name = nameOf(self, pool);
  if (name == kCodePool) return newUsage(self, lowMemoryUsage(code_cache::usedBytes(), code_cache::capacity()));
  return newUsage(self, name == kHeapPool ? collector->usage() : lowMemoryUsage(Arena::totalBytes()));
}

// Null says that the pool keeps no such figure.
Handle getPoolCollectionUsage(Thread& /*self*/) { return {}; }

Result<Handle> newPool(Thread& self, std::string_view name) {
  Class* factory = MOKA_TRY(bootClass(self, kFactory));
  Handle nameString = MOKA_TRY(newString(self, name));
  return MOKA_TRY(callStatic(self, factory, "createMemoryPool",
                             "(Ljava/lang/String;ZJJ)Ljava/lang/management/MemoryPoolMXBean;",
                             {nameString, name == kHeapPool, kUndefined, kUndefined}))
      .asHandle();
}

Result<Handle> newCollectorBean(Thread& self, std::string_view name) {
  // The richer bean exists only if the module jdk.management does.
  Class* factory = MOKA_TRY(findClass(self, Loader::boot(), "com/sun/management/internal/GarbageCollectorExtImpl"));
  if (factory == nullptr) factory = MOKA_TRY(bootClass(self, kFactory));
  Handle nameString = MOKA_TRY(newString(self, name));
  return MOKA_TRY(callStatic(self, factory, "createGarbageCollector",
                             "(Ljava/lang/String;Ljava/lang/String;)Ljava/lang/management/GarbageCollectorMXBean;",
                             {nameString, Handle()}))
      .asHandle();
}

Result<Handle> newNonHeapManager(Thread& self) {
  Class* factory = MOKA_TRY(bootClass(self, kFactory));
  Handle name = MOKA_TRY(newString(self, kNonHeapManager));
  return MOKA_TRY(callStatic(self, factory, "createMemoryManager",
                             "(Ljava/lang/String;)Ljava/lang/management/MemoryManagerMXBean;", {name}))
      .asHandle();
}

// Those of one manager, or for null all.
Result<Handle> getPools(Thread& self, Handle manager) {
  std::vector<Handle> pools;
  for (std::string_view name : {kHeapPool, kCodePool, kMetadataPool}) {
    if (!manager || (nameOf(self, manager) == kNonHeapManager) != (name == kHeapPool))
      pools.push_back(MOKA_TRY(newPool(self, name)));
  }
  return newArrayFrom(self, MOKA_TRY(bootClass(self, "java/lang/management/MemoryPoolMXBean")), pools);
}

// Those of one pool, or for null all.
Result<Handle> getManagers(Thread& self, Handle pool) {
  std::vector<Handle> managers;
  if (!pool || nameOf(self, pool) == kHeapPool) {
    for (const CollectionCount& count : collector->counts())
      managers.push_back(MOKA_TRY(newCollectorBean(self, count.name)));
  }
  if (!pool || nameOf(self, pool) != kHeapPool) managers.push_back(MOKA_TRY(newNonHeapManager(self)));
  return newArrayFrom(self, MOKA_TRY(bootClass(self, "java/lang/management/MemoryManagerMXBean")), managers);
}

}  // namespace

CollectionCount collectionsOf(Thread& self, Handle bean) {
  CollectionCount sum{};
  for (const CollectionCount& count : collector->counts()) {
    if (bean && nameOf(self, bean) != count.name) continue;
    sum.collections += count.collections;
    sum.nanoseconds += count.nanoseconds;
  }
  return sum;
}

void addMemoryFunctions(FunctionTable& table) {
  table.set<getMemoryUsage>(Function::GetMemoryUsage);
  table.set<getPools>(Function::GetMemoryPools);
  table.set<getManagers>(Function::GetMemoryManagers);
  table.set<getPoolUsage>(Function::GetMemoryPoolUsage);
  table.set<getPoolCollectionUsage>(Function::GetPoolCollectionUsage);
}

}  // namespace moka::library::management
