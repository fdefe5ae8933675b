// The heap as regions of kRegionBytes, each of them free, young or old, and their ranks for the write barrier.
//
// Young regions have the lowest rank, and are emptied at every young pause. The batches come next: see batches.h. All
// other old regions have kOldRank, and nothing in them moves. Only there may an object cross from one region into
// another, unless it is a large one, which has its young regions to itself.
#pragma once

#include "gc/spaces.h"

namespace moka::gc {

using Rank = uint8_t;
using heap::kOldRank;
using heap::kYoungRank;
inline constexpr Rank kLastBatch = 251;
// The `asValue` of the regions that a pause is emptying. Their `asHolder` is that of young ones meanwhile.
inline constexpr Rank kMovingYoung = 252;
inline constexpr Rank kMovingOld = kMovingYoung | 1;

inline Rank rankOf(const void* address) { return heap::ranksAt(address).asHolder; }
inline bool isMoving(const void* address) { return (heap::ranksAt(address).asValue | 1) == kMovingOld; }
inline size_t regionsFor(size_t bytes) { return (bytes + kRegionBytes - 1) / kRegionBytes; }
inline char* regionStart(const void* address) {
  return reinterpret_cast<char*>(reinterpret_cast<uintptr_t>(address) & ~(kRegionBytes - 1));
}
// An object above this size is large: it gets regions of its own, and is never copied.
inline constexpr size_t kLargestCopiedBytes = kRegionBytes;

// What is known about an old region.
struct Region {
  uint32_t usedBytes;  // What the last sweep found alive, and what has been promoted into it since.
  uint32_t gapBytes;   // Its part of the listed gaps.
  uint32_t sweptBy;    // The number of the latest sweep that has nothing more to do here.
  bool isShared;       // An object crosses one of its borders, and so it cannot be emptied.
};

class Regions {
 public:
  explicit Regions(Spaces& spaces) : spaces_(spaces) {}

  // Reserves the tables, and makes the write barrier use ranks. Returns false if the system refuses.
  bool reserve();

  // Takes the lowest run of free regions, as young ones. Returns null if there is none, or if more than `mostUsed`
  // would then be in use.
  char* take(size_t count, size_t mostUsed);
  void release(char* start, size_t count);
  // Makes all the regions up to `top` old and full, and the others free.
  void resetTo(char* top);

  // Makes young regions old, and counts them as full.
  void makeOld(char* start, size_t count);
  void setRank(char* start, Rank rank) { heap::ranksAt(start) = {rank, isMarking_ ? kYoungRank : rank}; }
  // While it is on, the barrier records every store into an old object. The world must be stopped.
  void setMarking(bool isOn);
  bool isMarking() const { return isMarking_; }

  // The regions that are old now are due to be swept.
  void beginSweep() { sweepNumber_++; }
  // Whether a region is due, which it then no longer is.
  bool takeForSweep(char* start) {
    return rankOf(start) != kYoungRank && std::exchange(at(start).sweptBy, sweepNumber_) != sweepNumber_;
  }

  Region& at(const void* address) { return regions_.start<Region>()[indexOf(address)]; }
  bool isFree(const void* address) const { return states()[indexOf(address)] != State::Used; }
  char* bottom() const { return spaces_.old.bottom; }
  char* top() const { return startOf(topIndex_); }  // No region from here on has ever been used.
  size_t usedCount() const { return usedCount_; }
  size_t residentCount() const { return usedCount_ + residentFreeCount_; }

  // Has the system supply the pages of one more free region. It may run during a pause.
  void prepareFree();
  // Gives the pages of some free regions back to the system, if more than `kept` regions have pages. Returns false if
  // there were none to give.
  bool discardFree(size_t kept);

 private:
  enum class State : uint8_t { Absent, Resident, Used };  // A free region is Absent if it has no pages.

  State* states() const { return states_.start<State>(); }
  size_t indexOf(const void* address) const { return (static_cast<const char*>(address) - bottom()) / kRegionBytes; }
  char* startOf(size_t index) const { return bottom() + index * kRegionBytes; }
  void setState(size_t index, State state);

  Spaces& spaces_;
  Reservation ranks_;
  Reservation regions_;
  Reservation states_;
  Mutex mutex_{LockRank::Collector};
  size_t count_ = 0;
  size_t lowestFree_ = 0;    // No region below it is free.
  size_t lowestAbsent_ = 0;  // Likewise.
  std::atomic<size_t> topIndex_ = 0;
  std::atomic<size_t> usedCount_ = 0;
  std::atomic<size_t> residentFreeCount_ = 0;
  uint32_t sweepNumber_ = 0;
  bool isMarking_ = false;
};

}  // namespace moka::gc
