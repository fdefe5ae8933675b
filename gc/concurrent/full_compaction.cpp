#include "gc/concurrent/full_compaction.h"

#include "gc/compaction.h"
#include "gc/marking.h"
#include "runtime/thread/threads.h"

namespace moka::gc {
namespace {

// Finds the regions with pinned arrays, and marks fillers over their dead parts, so that nothing in them moves.
std::set<char*> fixPinnedRegions(const WorldStopped& world, MarkBitmap& marks, const OldSpace& fillers) {
  std::set<char*> fixed;
  for (Thread* thread : threads::all(world)) {
    for (Object* array : thread->gc.pinned) fixed.insert(regionStart(array));
  }
  for (char* start : fixed) {
    char* end = start + kRegionBytes;
    for (char* gap = marks.nextUnmarked(start, end); gap != end; gap = marks.nextUnmarked(gap, end)) {
      std::span<char> dead(gap, marks.nextMarked(gap, end));
      fillers.writeFiller(dead);
      marks.mark<false>(reinterpret_cast<Object*>(gap), dead.size());
    }
  }
  return fixed;
}

void freeHole(RegionHeap& heap, std::span<char> hole) {
  while (!hole.empty()) {
    size_t bytes = std::min<size_t>(hole.size(), regionStart(hole.data()) + kRegionBytes - hole.data());
    if (bytes == kRegionBytes) {
      heap.regions.release(hole.data(), 1);
    } else {
      heap.gaps.add(hole.first(bytes));
    }
    hole = hole.subspan(bytes);
  }
}

}  // namespace

// All regions count as young meanwhile, which turns the write barrier off.
void compactRegions(const WorldStopped& world, RegionHeap& heap, Workers& workers, const GcLog& log,
                    int64_t softIdleMillis) {
  OldSpace& space = heap.spaces.old;
  space.top = heap.regions.top();
  for (char* region = space.bottom; region < space.top; region += kRegionBytes)
    heap.regions.setRank(region, kYoungRank);
  heap.gaps.clear();

  MarkBitmap marks(heap.spaces);
  std::vector<std::span<char>> holes;
  log.phase("Marking Phase", [&] { markLiveObjects(world, marks, workers, softIdleMillis); });
  log.phase("Compaction Phase",
            [&] { holes = compact(world, heap.spaces, marks, workers, fixPinnedRegions(world, marks, space)); });
  space.releaseTablesFrom(0);

  heap.regions.resetTo(space.top);
  holes.push_back(restAfter({space.bottom, space.top}));
  for (std::span<char> hole : holes) freeHole(heap, hole);
}

}  // namespace moka::gc
