// The heap is compacted region by region. An object's new address is its region's destination plus the marked words
// before it in the region. That can be computed from the bitmap alone, so no forwarding pointers are stored, and a
// single visit to a region both updates its references and moves its objects.
//
// A region is responsible for the objects that start in it. Workers can update the references of different regions
// independently. Before a worker moves a region's objects, it waits until the objects that lie at their destination
// have been moved away. Those belong to earlier regions, and regions are claimed in order, so this cannot deadlock.
#include "gc/compaction.h"

#include <cstring>

#include "gc/object_slots.h"
#include "gc/root_scan.h"
#include "runtime/base/patience.h"
#include "runtime/base/x86/instructions.h"

namespace moka::gc {
namespace {

constexpr size_t kBlocksPerRegion = kRegionBytes / kBlockBytes;
static_assert(kRegionBytes / Object::kAlignment <= UINT16_MAX, "a block's offset counts the words of its region");

struct Region {
  char* start;
  char* end;
  size_t liveBytes = kRegionBytes;
  bool isVacated = false;
};

template <typename Encoding>
class Compaction {
  using Slot = typename Encoding::Slot;

 public:
  Compaction(const WorldStopped& world, Spaces& spaces, const MarkBitmap& bitmap, Workers& workers)
      : world_(world),
        old_(spaces.old),
        bitmap_(bitmap),
        workers_(workers),
        blockOffsets_(spaces.blockOffsets.start<uint16_t>()),
        regionDestinations_(spaces.regionDestinations.start<char*>()),
        firstGap_(bitmap.nextUnmarked(spaces.old.bottom, spaces.old.top)) {
    for (const Space& space : {Space(spaces.old), spaces.from, spaces.to, spaces.eden}) {
      for (char* start = space.bottom; start < space.top; start += kRegionBytes) {
        regions_.push_back({start, std::min(start + kRegionBytes, space.top)});
      }
    }
  }

  void run(const std::set<char*>& fixedRegions, std::vector<std::span<char>>& holes) {
    char* newTop = computeDestinations(fixedRegions, holes);
    updateAllRoots();
    Claims claims;
    workers_.run([&](int /*worker*/) {
      Progress progress;
      claims.forEachClaimed(regions_.size(),
                            [&](size_t index) { cpu::runCountingBits([&] { slide(index, progress); }); });
    });
    old_.finishCompaction(newTop);
  }

 private:
  // What one worker remembers from one region to the next.
  struct Progress {
    size_t vacated = 0;  // All regions before this index are known to have been vacated.
    // The current region's runs of adjacent live objects, still to be moved.
    std::vector<std::span<char>> runs;
  };

  // Objects below the first gap in the old space stay where they are.
  bool moves(const void* object) const { return object >= firstGap_; }

  Object* destination(const void* object) const {
    size_t words = blockOffsets_[bitmap_.blockOf(object)] + bitmap_.markedWordsBefore(object);
    return reinterpret_cast<Object*>(regionDestinations_[bitmap_.regionOf(object)] + words * Object::kAlignment);
  }

  // Counts the region's live bytes, and records for each of its blocks how many marked words come before it.
  void summarize(Region& region) {
    if (region.start + kRegionBytes <= firstGap_) return;
    size_t words = 0;
    for (size_t block = bitmap_.blockOf(region.start), end = block + kBlocksPerRegion; block < end; block++) {
      blockOffsets_[block] = words;
      words += bitmap_.markedWordsIn(block);
    }
    region.liveBytes = words * Object::kAlignment;
  }

  // Decides where the objects of each region go, and returns the new top of the old space.
  char* computeDestinations(const std::set<char*>& fixedRegions, std::vector<std::span<char>>& holes) {
    Claims claims;
    workers_.run([&](int /*worker*/) {
      claims.forEachClaimed(regions_.size(),
                            [&](size_t index) { cpu::runCountingBits([&] { summarize(regions_[index]); }); });
    });
    char* next = old_.bottom;
    for (const Region& region : regions_) {
      if (next != region.start && fixedRegions.contains(region.start)) {
        size_t overhang = bitmap_.skipOverhang(region.start) - region.start;  // That part moves with its object.
        holes.emplace_back(next + overhang, region.start + overhang);
        next = region.start;
      }
      regionDestinations_[bitmap_.regionOf(region.start)] = next;
      next += region.liveBytes;
    }
    return next;
  }

  void updateAllRoots() {
    Claims claims[3];
    workers_.run([&](int /*worker*/) {
      for (Strength strength : {Strength::Strong, Strength::Weak, Strength::Owned}) {
        updateRoots(world_, strength, Extent::WholeHeap, claims[static_cast<int>(strength)],
                    [this](Object* object) { return moves(object) ? destination(object) : object; });
      }
    });
  }

  // Updates the references in a run of adjacent live objects, which will be moved to `target`. Returns the end of the
  // last object, which may lie beyond `end`.
  char* updateRun(char* at, const char* end, char* target) {
    const bool isYoung = at >= old_.end;
    while (at < end) {
      auto* object = reinterpret_cast<Object*>(at);
      const Class* klass = object->klass();
      __builtin_prefetch(at + 2 * kBlockBytes);
      forEachSlot<Slot>(object, klass, [this](Slot* slot) {
        Object* referent = Encoding::load(slot);
        if (moves(referent)) Encoding::store(slot, destination(referent));
      });
      if (isYoung) object->at<uint32_t>(Object::kMarkOffset) &= ~mark::kPromotionFailed;
      size_t bytes = objectSize(object, klass);
      old_.recordObject(target, bytes);
      at += bytes;
      target += bytes;
    }
    return at;
  }

  // Updates and then moves the objects that start in one region.
  void slide(size_t index, Progress& progress) {
    Region& region = regions_[index];
    char* at = bitmap_.skipOverhang(region.start);
    if (at < region.end) {
      char* const first = moves(at) ? destination(at)->address(0) : at;
      char* target = first;
      progress.runs.clear();
      while (at < region.end && (at = bitmap_.nextMarked(at, region.end)) < region.end) {
        char* end = updateRun(at, bitmap_.nextUnmarked(at, region.end), target);
        progress.runs.emplace_back(at, end);
        target += end - at;
        at = end;
      }
      if (target > firstGap_) {
        awaitVacated(target, index, progress);
        moveRuns(progress.runs, first);
      }
    }
    std::atomic_ref(region.isVacated).store(true, std::memory_order_release);
  }

  // Waits until every region before `index` that starts below `address` has moved its objects away.
  void awaitVacated(const char* address, size_t index, Progress& progress) {
    for (size_t& next = progress.vacated; next < index && regions_[next].start < address; next++) {
      std::atomic_ref isVacated(regions_[next].isVacated);
      for (Patience patience; !isVacated.load(std::memory_order_acquire);) patience.wait();
    }
  }

  static void moveRuns(const std::vector<std::span<char>>& runs, char* target) {
    for (std::span<char> run : runs) {
      if (target != run.data()) std::memmove(target, run.data(), run.size());
      target += run.size();
    }
  }

  const WorldStopped& world_;
  OldSpace& old_;
  const MarkBitmap& bitmap_;
  Workers& workers_;
  uint16_t* const blockOffsets_;  // For each block, the number of marked words before it in its region.
  char** const regionDestinations_;
  const char* const firstGap_;
  std::vector<Region> regions_;  // In the order in which their objects end up.
};

}  // namespace

std::vector<std::span<char>> compact(const WorldStopped& world, Spaces& spaces, const MarkBitmap& bitmap,
                                     Workers& workers, const std::set<char*>& fixedRegions) {
  std::vector<std::span<char>> holes;
  withEncoding([&]<typename Encoding>(Encoding) {
    Compaction<Encoding>(world, spaces, bitmap, workers).run(fixedRegions, holes);
  });
  for (Space* space : {&spaces.eden, &spaces.from, &spaces.to}) space->top = space->bottom;
  spaces.hasFailedPromotion = false;
  spaces.blockOffsets.clear();
  spaces.regionDestinations.clear();
  return holes;
}

}  // namespace moka::gc
