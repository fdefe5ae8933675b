// What the runtime needs from a garbage collector.
#pragma once

#include <array>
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

class Collector {
 public:
  virtual ~Collector() = default;

  // The slow path of allocation, which may collect. Returns memory that is not zeroed, or null when the heap is full
  // and all soft references are cleared. The caller writes the header before its next safepoint.
  virtual void* allocate(Thread& self, size_t bytes) = 0;
  virtual void retireTlab(Thread& thread) = 0;
  virtual void collectFull(Thread& self, std::string_view cause, bool clearsSoft = false) = 0;

  // Collects fully, and lists the live objects of a class and its subclasses.
  virtual std::vector<Object*> instancesOf(Thread& self, const WorldStopped& world, Class* klass) = 0;
  // Collects fully, and gives a table of the live objects' count and bytes by class.
  virtual std::string classHistogram(Thread& self) = 0;

  virtual HeapUsage usage() = 0;
  virtual PoolUsages pools() = 0;
  virtual std::vector<CollectionCount> counts() = 0;  // Young, then full.
  virtual std::string_view poolName(HeapPool pool) const = 0;
  virtual int32_t threadCount() const = 0;

  // The last lines of -Xlog:gc+heap+exit. The caller is Running.
  virtual void logAtExit() = 0;
};

inline Collector* collector;

// References that a collection has cleared, chained through Reference.discovered, on their way to the JDK's
// reference handler thread.
namespace pending_references {
void push(const WorldStopped& world, Object* reference);  // Takes its final address. Marks its card.
Object** head();                                          // A slot of globalRoots().
void announce();                                          // After a collection.
bool any();
void await(Thread& self);
}  // namespace pending_references

}  // namespace moka
