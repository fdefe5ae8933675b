// Empties the young regions, and perhaps some batches, by copying what the roots and the logs lead to.
//
// Nobody knows beforehand how much will survive. So an evacuation has a deadline, at which it is undone, as it is when
// there is no room for a copy. That takes less time than the copying did.
#pragma once

#include "gc/concurrent/region_heap.h"
#include "gc/young_collection.h"

namespace moka::gc {

struct EvacuationPlan {
  std::span<const YoungRun> young;
  std::span<char* const> batchRegions;
  std::vector<SlotBlock> slots;      // The logs of all those regions.
  std::span<Thread* const> threads;  // Those whose roots may refer there. Each gets its lowestRank set.
  size_t survivorCapacity;
  uint32_t tenuringAge;
  int64_t deadlineNanos;
  size_t mostSteps;  // Of one worker. It stands in for the deadline under stress.
};

struct EvacuationResult {
  enum class Outcome : uint8_t { Done, PastDeadline, NoRoom };

  // Unless it is Done, every object is where it was, and the caller must give the regions their ranks.
  Outcome outcome = Outcome::Done;
  std::vector<YoungRun> survivors;
  BytesByAge ages{};
  size_t steps = 0;  // Of the busiest worker. A step is about one copied object, or one updated slot.
};

// What one worker notes during an evacuation. It is kept between pauses, so that its memory need not be found again.
struct EvacuationNotes {
  // For undoing.
  std::vector<Object*> originals;
  std::vector<void*> changedSlots;
  std::vector<Object**> changedRoots;
  // For finishing.
  std::vector<std::span<char>> promoted;
  std::vector<Object*> staying;
  SlotBlock toLog;
};

// `notes` has an element for each worker.
EvacuationResult evacuate(const WorldStopped& world, RegionHeap& heap, Workers& workers,
                          std::span<EvacuationNotes> notes, const EvacuationPlan& plan);

}  // namespace moka::gc
