// The young generation: the regions in which threads allocate, and those with the survivors of the last pause.
//
// Every object starts here, however large it is and even when the heap is full. So the stores that fill a new object
// need no write barrier until the next safepoint.
#pragma once

#include "gc/concurrent/regions.h"
#include "gc/eden_allocator.h"

namespace moka::gc {

// The objects and fillers at the start of one young region, or one large object.
using YoungRun = std::span<char>;

class YoungRegions {
 public:
  YoungRegions(Regions& regions, const OldSpace& fillers)
      : regions_(regions), fillers_(fillers), buffers_(current_, fillers) {}

  // Lets threads allocate this much before the next pause. `survivors` are those of the pause that has just ended.
  void open(size_t edenBytes, std::vector<YoungRun> survivors);
  // Hands over all young regions to a pause. The threads' buffers must have been retired.
  std::vector<YoungRun> close();

  enum class Limit : uint8_t { Eden, Heap };
  // Returns null if more than `mostUsedRegions` would be in use, or with Limit::Eden if a pause is due.
  void* allocate(Tlab& tlab, size_t bytes, Limit limit, size_t mostUsedRegions);
  void retire(Tlab& tlab) const { buffers_.retire(tlab); }
  void retireForPause(Tlab& tlab) const { buffers_.retireForCollection(tlab); }

  // Puts fillers in all the unused parts, for a walk of the heap. Threads may go on allocating there afterwards.
  void fillUnused(const WorldStopped& world) const;

  size_t edenUsed() const { return closedEdenBytes_ + current_.extent(); }
  size_t edenCapacity() const { return capacity_; }
  size_t survivorBytes() const { return survivorBytes_; }
  size_t regionCount() const { return regionCount_; }

 private:
  char* takeRegions(size_t bytes, Limit limit, size_t mostUsedRegions);
  void closeCurrent();

  Regions& regions_;
  const OldSpace& fillers_;
  Mutex mutex_{LockRank::OldAllocation};
  Space current_;  // The region from which buffers are now taken.
  EdenAllocator buffers_;
  std::vector<YoungRun> runs_;
  size_t capacity_ = 0;
  size_t takenBytes_ = 0;  // The regions that eden has had since the last pause.
  std::atomic<size_t> closedEdenBytes_ = 0;
  std::atomic<size_t> regionCount_ = 0;
  size_t survivorBytes_ = 0;
};

// The part of a run's last region that it does not use.
inline std::span<char> restAfter(YoungRun run) {
  return {run.data() + run.size(), run.data() + regionsFor(run.size()) * kRegionBytes};
}

}  // namespace moka::gc
