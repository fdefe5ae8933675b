// What the runtime needs from a garbage collector.
#pragma once

#include <array>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/object/object.h"
#include "runtime/object/world_stopped.h"

namespace moka {

class Thread;

// A thread's allocation buffer, which is not zeroed. An allocation succeeds if top + size <= end.
struct Tlab {
  char* top = nullptr;
  char* end = nullptr;
  char* start = nullptr;
  size_t nextSize = 0;
  uint64_t retiredBytes = 0;

  // Every heap byte that the thread has allocated, also outside its buffers.
  uint64_t allocatedBytes() const { return retiredBytes + static_cast<uint64_t>(top - start); }
};

struct HeapUsage {
  size_t initial;
  size_t used;
  size_t committed;
  size_t max;
};

struct CollectionCount {
  uint64_t collections = 0;
  uint64_t nanoseconds = 0;
};

// The kinds of pause. Cycle is one that belongs to a concurrent marking.
enum class CollectionKind : uint8_t { Young, Full, Cycle };
inline constexpr int kCollectionKindCount = 3;

// What tools that know only HotSpot's spaces count a pool as.
enum class PoolRole : uint8_t { Eden, Survivor, Old };
inline constexpr int kMostHeapPools = 8;
using PoolUsages = std::vector<HeapUsage>;  // In the order of CollectorDescription::pools.

// What a collector and its parts are called.
struct CollectorDescription {
  struct Pool {
    std::string_view name;
    PoolRole role;
  };
  struct Manager {
    std::string_view name;
    std::string_view nameInRecordings;  // Readers tell the kinds of pause apart by HotSpot's names.
  };

  std::string_view name;
  std::string_view youngGeneration;  // The generations' names appear in logs.
  std::string_view oldGeneration;
  std::vector<Manager> managers;  // By CollectionKind. The last may be missing.
  std::vector<Pool> pools;

  // Adds up the pools of each role.
  std::array<HeapUsage, 3> byRole(const PoolUsages& usages) const {
    std::array<HeapUsage, 3> sums{};
    for (size_t i = 0; i < usages.size(); i++) {
      HeapUsage& sum = sums[static_cast<int>(pools[i].role)];
      sum = {sum.initial + usages[i].initial, sum.used + usages[i].used, sum.committed + usages[i].committed,
             sum.max + usages[i].max};
    }
    return sums;
  }
};

// When the next young collection will promote an object.
struct TenuringPolicy {
  uint32_t age;                 // The number of young collections that the object has survived by then.
  size_t desiredSurvivorBytes;  // The age falls if more than this survives.
};

class Collector {
 public:
  virtual ~Collector() = default;

  // The slow path of allocation, which may collect. Returns memory that is not zeroed, or null when the heap is full
  // and all soft references are cleared. The caller writes the header before its next safepoint.
  virtual void* allocate(Thread& self, size_t bytes) = 0;
  // Gives up the rest of the thread's allocation buffer, as when the thread ends.
  virtual void retireTlab(Thread& thread) = 0;
  // Runs a full collection. `cause` is for the log. It does nothing inside a JNI critical region
  // that holds up safepoints.
  virtual void collectFull(Thread& self, std::string_view cause, bool clearsSoft = false) = 0;

  // Frees all that is dead now, as for System.gc(). A concurrent collector lets other threads run meanwhile.
  virtual void collectOnRequest(Thread& self, std::string_view cause) { collectFull(self, cause); }
  // Starts to collect the whole heap beside the program. Returns false if the collector cannot.
  virtual bool startCycle(Thread& /*self*/, std::string_view /*cause*/) { return false; }

  // Makes every weak reference and root safe to follow while the world stays stopped.
  virtual void prepareForWalk(const WorldStopped& /*world*/) {}
  // Collects fully, and lists the live objects of a class and its subclasses.
  virtual std::vector<Object*> instancesOf(Thread& self, const WorldStopped& world, Class* klass) = 0;
  // Gives a table of the objects' count and bytes by class. With `liveOnly`, it collects fully first.
  virtual std::string classHistogram(Thread& self, bool liveOnly) = 0;
  // Visits each object in the heap, dead ones too, but not those on the threads' object stacks. `visit` must not
  // allocate.
  virtual void forEachObject(const WorldStopped& world, const std::function<void(Object*)>& visit) = 0;

  virtual HeapUsage usage() = 0;
  virtual PoolUsages pools() = 0;
  virtual const CollectorDescription& description() const = 0;
  virtual CollectionCount count(CollectionKind kind) const = 0;
  virtual int32_t threadCount() const = 0;
  virtual TenuringPolicy tenuringPolicy() const = 0;

  // The last lines of -Xlog:gc+heap+exit. The caller is Running.
  virtual void logAtExit() = 0;
};

inline Collector* collector;

// The pending list: references that a collection has cleared, which wait for the JDK's reference handler thread. They
// are linked through Reference.discovered.
namespace pending_references {
// Adds a reference to the list. In a young collection, pass its address after copying.
void push(Object* reference);
Object* takeAll();
Object** head();  // The slot of globalRoots() that holds the first reference.
void announce();  // Wakes the threads in await() if the list is not empty. Call it after a collection.
bool any();
// Blocks until the list is not empty.
void await(Thread& self);
}  // namespace pending_references

}  // namespace moka
