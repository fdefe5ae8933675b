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
  std::string_view name;
  uint64_t collections;
  uint64_t nanoseconds;
};

enum HeapPool : uint8_t { kEdenPool, kSurvivorPool, kOldPool, kHeapPoolCount };
using PoolUsages = std::array<HeapUsage, kHeapPoolCount>;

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
  // Runs a full collection. `cause` is for the log. It does nothing inside a JNI critical region.
  virtual void collectFull(Thread& self, std::string_view cause, bool clearsSoft = false) = 0;

  // Collects fully, and lists the live objects of a class and its subclasses.
  virtual std::vector<Object*> instancesOf(Thread& self, const WorldStopped& world, Class* klass) = 0;
  // Gives a table of the objects' count and bytes by class. With `liveOnly`, it collects fully first.
  virtual std::string classHistogram(Thread& self, bool liveOnly) = 0;
  // Visits each object in the heap, dead ones too, but not those on the threads' object stacks. `visit` must not
  // allocate.
  virtual void forEachObject(const WorldStopped& world, const std::function<void(Object*)>& visit) = 0;

  virtual HeapUsage usage() = 0;
  virtual PoolUsages pools() = 0;
  virtual std::vector<CollectionCount> counts() = 0;  // Young, then full.
  virtual std::string_view poolName(HeapPool pool) const = 0;
  virtual int32_t threadCount() const = 0;
  virtual TenuringPolicy tenuringPolicy() const = 0;

  // The last lines of -Xlog:gc+heap+exit. The caller is Running.
  virtual void logAtExit() = 0;
};

inline Collector* collector;

// The pending list: references that a collection has cleared, which wait for the JDK's reference handler thread. They
// are linked through Reference.discovered.
namespace pending_references {
// Adds a reference to the list, and marks its card. In a young collection, pass its address after copying.
void push(const WorldStopped& world, Object* reference);
Object** head();  // The slot of globalRoots() that holds the first reference.
void announce();  // Wakes the threads in await() if the list is not empty. Call it after a collection.
bool any();
// Blocks until the list is not empty.
void await(Thread& self);
}  // namespace pending_references

}  // namespace moka
