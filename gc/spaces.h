// The heap's address range: [ old | survivor | eden | survivor | object stacks ]. Eden lies between the survivor spaces
// so that one range covers all that a young collection evacuates.
//
// Invariant: the live objects never take more than the maximum heap size, and the old space has addresses for all of
// that. So a compaction always leaves the young generation empty.
#pragma once

#include <functional>

#include "gc/old_space.h"
#include "runtime/object/world_stopped.h"

namespace moka::gc {

inline constexpr int kPoison = 0xbb;  // What -XX:StressGC writes over free memory: neither a header nor an address.

// A block is the memory that one word of the mark bitmap covers. A region is the unit of work of a compaction,
// and what the concurrent collector divides the heap into.
inline constexpr size_t kBlockBytes = size_t{64} * Object::kAlignment;
inline constexpr size_t kRegionBytes = size_t{1} << heap::kRegionShift;

class Spaces {
 public:
  explicit Spaces(OldSpace& oldSpace) : old(oldSpace) {}

  // Reserves the heap and its tables, and sets heap::geometry. Returns false if there is not enough address space.
  bool reserve(size_t maxHeap, size_t maxEden, size_t maxSurvivor, bool preferCompressed);

  OldSpace& old;
  Space eden;
  Space from;  // The survivors of the last young collection.
  Space to;    // Empty between collections, unless promotion has failed.

  // Whether the last young collection failed to promote an object. Live objects are then in all three young spaces,
  // some with mark::kPromotionFailed, and the next collection must be a compaction.
  bool hasFailedPromotion = false;

  size_t youngUsed() const { return eden.extent() + from.extent() + to.extent(); }
  size_t used() const { return old.used() + youngUsed(); }
  char* start() const { return old.bottom; }
  size_t reservedBytes() const { return reservedBytes_; }

  // Visits the objects of all spaces, without the fillers. The threads' allocation buffers must end in fillers.
  void forEachObject(const std::function<void(Object*)>& visit);

  // The tables of a full collection, which are zero outside one.
  Reservation markBits;
  Reservation overhangs;
  Reservation blockOffsets;
  Reservation regionDestinations;

 private:
  bool reserveHeap(bool preferCompressed);

  size_t reservedBytes_ = 0;
  Reservation heap_;
  Reservation cards_;
};

}  // namespace moka::gc
