// Marks the old objects that were reachable when the cycle began, while the program runs. The young generation was
// empty then, so a young object needs no mark. It also logs the slots that refer into batches.
//
// The work is done in short steps without a safepoint, by any number of Running threads. Between steps, all that is
// still to do is here, and so a pause can tell whether marking is complete.
#pragma once

#include "gc/concurrent/region_heap.h"
#include "runtime/link/unloading.h"

namespace moka::gc {

// A list that is split into parts, so that neither adding to it nor working it off takes long at a time.
using ObjectBlocks = std::vector<std::vector<Object*>>;

// The References whose referents were not marked when marking found them, by how they are to be treated.
struct DiscoveredReferences {
  ObjectBlocks weak;
  ObjectBlocks final;
  ObjectBlocks phantom;
};

class ConcurrentMarker {
 public:
  // Each thread's roots must be scanned before it runs again. A watched thread is left for later.
  ConcurrentMarker(const WorldStopped& world, RegionHeap& heap, int64_t softIdleMillis);

  // Returns false if there was nothing to do, although other threads' steps may still bring more.
  bool step();
  bool isIdle();

  // The objects must be old.
  void enqueue(std::vector<Object*> objects);
  // Scans the thread's roots unless that has been done. If another thread is at it, waits until it has finished.
  void ensureScanned(Thread& thread);

  // Takes a part of one of the lists of `discovered`. It is empty if the list is.
  std::vector<Object*> takeBlock(ObjectBlocks& blocks);
  size_t markedBytes() const { return markedBytes_; }

  ClassTracer classes;
  DiscoveredReferences discovered;
  std::atomic<bool> discoversFinal = true;

 private:
  template <typename Encoding>
  class Step;

  bool traceSome();
  bool scanSomeRoots();
  bool scanSomeThread();
  void enqueueUnmarked(std::vector<Object*> roots);

  RegionHeap& heap_;
  const int64_t softIdleMillis_;
  Mutex mutex_{LockRank::Collector};
  ObjectBlocks packets_;                 // Objects that are to be marked.
  std::vector<std::span<char>> ranges_;  // The slots of long arrays that are still to be read.
  std::vector<Thread*> unscanned_;
  size_t rootPosition_ = 0;
  std::atomic<bool> isScanningRoots_ = false;
  std::atomic<bool> hasScannedRoots_ = false;
  std::atomic<int> runningSteps_ = 0;
  std::atomic<size_t> markedBytes_ = 0;
};

}  // namespace moka::gc
