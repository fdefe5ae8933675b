// The parts of the concurrent collector's heap that its pauses and its concurrent work share.
#pragma once

#include "gc/concurrent/gaps.h"
#include "gc/concurrent/slot_logs.h"
#include "gc/concurrent/young_regions.h"
#include "gc/mark_bitmap.h"

namespace moka::gc {

struct RegionHeap {
  RegionHeap(Spaces& spaces, size_t maxBytes, size_t mostSlotsInBatch)
      : spaces(spaces),
        maxRegions(maxBytes / kRegionBytes),
        regions(spaces),
        gaps(regions, spaces.old),
        young(regions, spaces.old),
        logs(mostSlotsInBatch) {}

  size_t oldRegionBytes() const {
    size_t youngRegions = young.regionCount();
    return (std::max(regions.usedCount(), youngRegions) - youngRegions) * kRegionBytes;
  }
  // What the old generation has, apart from the gaps that it could still fill.
  size_t oldUsed() const {
    size_t all = oldRegionBytes();
    return all - std::min(gaps.bytes(), all);
  }
  size_t used() const { return oldUsed() + young.edenUsed() + young.survivorBytes(); }

  // Notes that these objects have become old. A cycle that is under way counts them as alive.
  void notePromoted(std::span<char> objects) {
    promotedBytes += objects.size();
    if (marks != nullptr && !objects.empty())
      marks->mark<true>(reinterpret_cast<Object*>(objects.data()), objects.size());
  }

  // Makes young objects old where they are.
  void promoteInPlace(YoungRun run) {
    regions.makeOld(run.data(), regionsFor(run.size()));
    notePromoted(run);
    gaps.add(restAfter(run));
  }

  Spaces& spaces;  // Its old space is the range of all regions.
  const size_t maxRegions;
  Regions regions;
  Gaps gaps;
  YoungRegions young;
  SlotLogs logs;
  MarkBitmap* marks = nullptr;  // From the start of a cycle until its last batch has moved.
  bool isEvacuating = false;
  uint64_t promotedBytes = 0;  // In the whole run.
};

}  // namespace moka::gc
