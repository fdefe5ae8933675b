// What the runtime tells a collector that works while the program runs. Each function needs a Running thread, and
// reaches no safepoint.
//
// Such a collector marks what was reachable when its marking began. So it must hear of each reference that is lost
// since, and of each object or class that the program finds by a way that keeps nothing alive.
#pragma once

#include <atomic>
#include <vector>

#include "runtime/object/object.h"

namespace moka {

class ClassGroup;
class CodeReferences;
class Thread;

// What the write barrier records. An entry with only `previous` asks to keep that alive.
struct RecordedStore {
  void* slot;
  Object* previous;
  Object* value;
};

// What such a collector keeps in each thread.
struct CollectorState {
  enum class Scan : uint8_t { Done, Due, Running };

  RecordedStore* nextStore = nullptr;  // Generated code appends here, up to `storesEnd`.
  RecordedStore* storesEnd = nullptr;
  // The thread has not run since the last pause, and its poll stays armed until CollectorHooks::wake() has been called.
  std::atomic<bool> isWatched = false;
  std::atomic<Scan> scan = Scan::Done;  // Of its roots, for marking.
  uint8_t lowestRank = 0;               // Of the objects that its roots refer to, while it is watched.
  std::vector<Object*> pinned;          // The arrays of its JNI critical regions, which must not move.
  std::vector<RecordedStore> stores;
};

// Whether a weakly held object is cleared before finalizers are considered, or after.
enum class Weakness : uint8_t { Weak, Phantom };

class CollectorHooks {
 public:
  virtual void record(RecordedStore store) = 0;
  // Empties the thread's buffer of stores, or gives it one.
  virtual void makeRoomForStores(Thread& self) = 0;
  // Stands in for the barrier of all the stores into the object before the next pause.
  virtual void examineLater(Object* object) = 0;
  // A chunk of a RootSet has been stored into, and the next pause must read it.
  virtual void noteChangedRoots() = 0;

  // Must come before a watched thread runs, or another changes its roots.
  virtual void wake(Thread& thread) = 0;

  // These are called only while `isTracing` is set.

  // Whether an object that was read from a weak reference or root is about to be cleared there.
  virtual bool isDying(Object* object, Weakness weakness) = 0;
  virtual void keepLoaded(ClassGroup& group) = 0;
  virtual void keepLoaded(const CodeReferences& references) = 0;
  virtual void keepAllLoaded() = 0;
  virtual void beforeChangingFrames(Object* stackChunk) = 0;

 protected:
  ~CollectorHooks() = default;
};

inline CollectorHooks* collectorHooks;  // Null unless the write barrier uses ranks.

// Set from the start of a concurrent marking until all weak references to dead objects are cleared. It changes only
// while the world is stopped.
inline bool isTracing = false;

// Makes a marking that is under way count the object as reachable.
inline void keepAlive(Object* object) {
  if (isTracing && object != nullptr) collectorHooks->record({nullptr, object, nullptr});
}

}  // namespace moka
