// The beans for memory pools and memory managers. Each bean is created only once, since it holds listeners and
// thresholds. The VM tells which pool or manager a bean stands for by its name.
#include "runtime/service/management/memory_beans.h"

#include <algorithm>

#include "runtime/base/flags.h"
#include "runtime/code/code_cache.h"

namespace moka::library::management {
namespace {

constexpr int64_t kUndefined = -1;
constexpr std::string_view kFactory = "sun/management/ManagementFactoryHelper";

// Managers are numbered like pools: the collectors by CollectionKind, then those of the code and the metadata.
int collectorCount() { return static_cast<int>(collector->description().managers.size()); }
int managerCount() { return collectorCount() + 2; }

std::atomic<Object**> poolBeans[kMostPools];
std::atomic<Object**> managerBeans[kCollectionKindCount + 2];
std::atomic<size_t> peakOutsideHeap[kMostPools];

std::string_view poolName(int pool) {
  if (pool < heapPoolCount()) return collector->description().pools[pool].name;
  return pool == codePool() ? "CodeCache" : "Metaspace";
}

std::string_view managerName(int manager) {
  if (manager < collectorCount()) return collector->description().managers[manager].name;
  return manager == collectorCount() ? "CodeCacheManager" : "Metaspace Manager";
}

bool isYoungPool(int pool) {
  return pool < heapPoolCount() && collector->description().pools[pool].role != PoolRole::Old;
}

bool manages(int manager, int pool) {
  if (manager >= collectorCount()) return pool - heapPoolCount() == manager - collectorCount();
  auto kind = static_cast<CollectionKind>(manager);
  return pool < heapPoolCount() &&
         (kind == CollectionKind::Full || isYoungPool(pool) == (kind == CollectionKind::Young));
}

int indexOf(Thread& self, Handle bean, int count, std::string_view (*nameAt)(int)) {
  std::string name = textOf(getField(self, bean, "name").asHandle());
  int index = 0;
  while (index < count - 1 && nameAt(index) != name) index++;
  return index;
}

int managerOf(Thread& self, Handle bean) { return indexOf(self, bean, managerCount(), managerName); }

Result<Value> newPool(Thread& self, int pool) {
  Class* factory = MOKA_TRY(bootClass(self, kFactory));
  Handle name = MOKA_TRY(newString(self, poolName(pool)));
  bool isHeap = pool < heapPoolCount();
  // The last two arguments are the usage and collection thresholds: 0 means switched off, and -1 not supported.
  return callStatic(self, factory, "createMemoryPool", "(Ljava/lang/String;ZJJ)Ljava/lang/management/MemoryPoolMXBean;",
                    {name, isHeap, isYoungPool(pool) ? kUndefined : 0, isHeap ? 0 : kUndefined});
}

Result<Value> newManager(Thread& self, int manager) {
  Class* factory = MOKA_TRY(bootClass(self, kFactory));
  Handle name = MOKA_TRY(newString(self, managerName(manager)));
  if (manager >= collectorCount()) {
    return callStatic(self, factory, "createMemoryManager",
                      "(Ljava/lang/String;)Ljava/lang/management/MemoryManagerMXBean;", {name});
  }
  // Use the extended bean if it exists, which it does only with the module jdk.management.
  Class* richer = MOKA_TRY(findClass(self, Loader::boot(), "com/sun/management/internal/GarbageCollectorExtImpl"));
  return callStatic(self, richer != nullptr ? richer : factory, "createGarbageCollector",
                    "(Ljava/lang/String;Ljava/lang/String;)Ljava/lang/management/GarbageCollectorMXBean;",
                    {name, Handle()});
}

Result<Handle> beanAt(Thread& self, std::atomic<Object**>* beans, int index, Result<Value> (*make)(Thread&, int)) {
  if (beans[index] == nullptr) {
    Object** slot = globalRoots().add(MOKA_TRY(make(self, index)).asHandle().get());
    if (Object** none = nullptr; !beans[index].compare_exchange_strong(none, slot)) globalRoots().release(slot);
  }
  return Handle(beans[index].load());
}

// Returns the beans of the pools that a manager manages, or of all pools for null.
Result<Handle> getPools(Thread& self, Handle manager) {
  std::vector<Handle> pools;
  for (int pool = 0; pool < poolCount(); pool++) {
    if (manager && !manages(managerOf(self, manager), pool)) continue;
    pools.push_back(MOKA_TRY(beanAt(self, poolBeans, pool, newPool)));
  }
  return newArrayFrom(self, MOKA_TRY(bootClass(self, "java/lang/management/MemoryPoolMXBean")), pools);
}

// Returns the beans of a pool's managers, or of all managers for null.
Result<Handle> getManagers(Thread& self, Handle pool) {
  std::vector<Handle> managers;
  for (int manager = 0; manager < managerCount(); manager++) {
    if (pool && !manages(manager, poolOf(self, pool))) continue;
    managers.push_back(MOKA_TRY(beanAt(self, managerBeans, manager, newManager)));
  }
  return newArrayFrom(self, MOKA_TRY(bootClass(self, "java/lang/management/MemoryManagerMXBean")), managers);
}

Result<Handle> getMemoryUsage(Thread& self, bool ofHeap) {
  size_t outside = usageOf(codePool()).used + usageOf(metadataPool()).used;
  return newUsage(self, ofHeap ? collector->usage() : HeapUsage{0, outside, outside, SIZE_MAX});
}

Result<Handle> getPoolUsage(Thread& self, Handle pool) { return newUsage(self, usageOf(poolOf(self, pool))); }

Result<Handle> getPeakUsage(Thread& self, Handle bean) {
  int pool = poolOf(self, bean);
  HeapUsage usage = usageOf(pool);
  if (pool < heapPoolCount()) {
    return newUsage(self, std::ranges::max(usage, heap_history::peak(pool), {}, &HeapUsage::used));
  }
  usage.used = usage.committed = peakOutsideHeap[pool];
  usage.max = std::max(usage.max, usage.used);
  return newUsage(self, usage);
}

// Returns a pool's usage after the last collection of it, or null for a pool that no collector manages.
Result<Handle> getPoolCollectionUsage(Thread& self, Handle bean) {
  int pool = poolOf(self, bean);
  if (pool >= heapPoolCount()) return Handle();
  return newUsage(self, heap_history::afterCollection(pool).value_or(HeapUsage{0, 0, 0, usageOf(pool).max}));
}

// The layout of these two structs is that which the JDK's libmanagement_ext expects.
struct ExtraAttribute {
  const char* name;
  char type;
  const char* description;
};

struct LastCollection {
  jlong number;
  jlong startMillis;
  jlong endMillis;
  jobjectArray before;
  jobjectArray after;
  jint attributeCapacity;
  jvalue* attributes;
  jint attributeCount;
};

jint getExtraAttributes(Thread& /*self*/, Handle /*bean*/, ExtraAttribute* attributes, jint capacity) {
  if (capacity < 1) return 0;
  *attributes = {"GcThreadCount", 'I', "Number of GC threads"};
  return 1;
}

Result<void> getLastCollection(Thread& self, Handle bean, LastCollection* last) {
  CollectionReport report = heap_history::last(kindOfCollector(self, bean));
  last->number = static_cast<jlong>(report.number);
  if (report.number == 0) return {};
  last->startMillis = report.startNanos / kNanosPerMilli;
  last->endMillis = report.endNanos / kNanosPerMilli;
  last->attributeCount = 1;
  last->attributes[0].i = collector->threadCount();
  MOKA_TRY(fillUsages(self, jni::handleOf(last->before), report.before));
  return fillUsages(self, jni::handleOf(last->after), report.after);
}

}  // namespace

int poolOf(Thread& self, Handle bean) { return indexOf(self, bean, poolCount(), poolName); }

CollectionKind kindOfCollector(Thread& self, Handle bean) { return static_cast<CollectionKind>(managerOf(self, bean)); }

// Outside the heap, the committed size is the used size, because pages of low memory are committed on first use.
HeapUsage usageOf(int pool) {
  if (pool < heapPoolCount()) return collector->pools()[pool];
  size_t used = pool == codePool() ? code_cache::usedBytes() : Arena::totalBytes();
  size_t max = pool == codePool() ? code_cache::capacity() : flags::MaxMetaspaceSize;
  peakOutsideHeap[pool] = std::max(peakOutsideHeap[pool].load(), used);
  return {0, used, used, max != 0 ? std::max(max, used) : SIZE_MAX};
}

// A maximum of SIZE_MAX becomes -1, which Java reads as undefined.
Result<Handle> newUsage(Thread& self, HeapUsage usage) {
  return construct(self, MOKA_TRY(bootClass(self, "java/lang/management/MemoryUsage")), "(JJJJ)V",
                   {static_cast<int64_t>(usage.initial), static_cast<int64_t>(usage.used),
                    static_cast<int64_t>(usage.committed), static_cast<int64_t>(usage.max)});
}

Result<void> fillUsages(Thread& self, Handle array, const PoolUsages& heapUsages) {
  for (int pool = 0; pool < poolCount(); pool++) {
    setElement(array, pool, MOKA_TRY(newUsage(self, pool < heapPoolCount() ? heapUsages[pool] : usageOf(pool))));
  }
  return {};
}

void resetPeakUsage(Thread& self, Handle bean) {
  int pool = poolOf(self, bean);
  peakOutsideHeap[pool] = 0;
  if (pool < heapPoolCount()) heap_history::peak(pool) = {};
}

CollectionCount collectionsOf(Thread& self, Handle bean) {
  if (bean) return collector->count(kindOfCollector(self, bean));
  CollectionCount total;
  for (int kind = 0; kind < collectorCount(); kind++) {
    CollectionCount count = collector->count(static_cast<CollectionKind>(kind));
    total = {total.collections + count.collections, total.nanoseconds + count.nanoseconds};
  }
  return total;
}

void addMemoryFunctions(FunctionTable& table) {
  table.set<getMemoryUsage>(Function::GetMemoryUsage);
  table.set<getPools>(Function::GetMemoryPools);
  table.set<getManagers>(Function::GetMemoryManagers);
  table.set<getPoolUsage>(Function::GetMemoryPoolUsage);
  table.set<getPeakUsage>(Function::GetPeakMemoryPoolUsage);
  table.set<getPoolCollectionUsage>(Function::GetPoolCollectionUsage);
  table.set<getExtraAttributes>(Function::GetGCExtAttributeInfo);
  table.set<getLastCollection>(Function::GetLastGCStat);
  addNotificationFunctions(table);
}

}  // namespace moka::library::management
