// Compacts the old generation a little at a time. At the start of a cycle, the sparsest regions are divided into
// batches that one pause can move, each with a rank of its own. Marking and the write barrier then log the slots that
// refer into each batch. After the sweep, young pauses empty the batches in the order of their ranks.
//
// A slot is logged only if it refers to a lower rank. So objects that unexpectedly stay and become kOldRank may have
// slots that are missing from the logs. Those objects are walked concurrently before the next batch moves.
#pragma once

#include <deque>

#include "gc/concurrent/region_heap.h"

namespace moka::gc {

class Batches {
 public:
  // `budgetNanos` is the share of a pause that batches may take.
  Batches(RegionHeap& heap, int64_t budgetNanos);

  // The most slots that a pause can update within that budget.
  static size_t mostSlotsWithin(int64_t budgetNanos);

  // Ranks the regions that are nearly empty, and as many more as it takes to free `wantedBytes`.
  void choose(const WorldStopped& world, size_t wantedBytes);
  bool areLeft() const { return !waiting_.empty(); }

  struct Taken {
    Rank lastRank = kYoungRank;
    std::vector<char*> regions;
  };
  // Takes the batches for one pause, and adds their logs to `slots`. It gives up on those that would take too long.
  Taken takeForPause(const WorldStopped& world, std::vector<SlotBlock>& slots);
  // Tells how that pause went. If it was undone, the regions stay for good.
  void afterPause(const Taken& taken, bool wasUndone, bool wasLate);
  // Leaves all that are left where they are.
  void dropAll(const WorldStopped& world);

  // Asks for a walk of marked objects that have become kOldRank where they were.
  void walkLater(std::span<char> objects);
  // Walks a bounded part of them. Returns false if none was left.
  bool walkSome();
  bool awaitWalks() const { return !walks_.empty(); }

 private:
  struct Batch {
    Rank rank;
    std::vector<char*> regions;
  };
  // The slots in `window`, of the marked objects from `first` on.
  struct Walk {
    char* first;
    std::span<char> window;
  };

  int64_t estimateNanos(const Batch& batch);
  void leave(std::span<char* const> regions);

  RegionHeap& heap_;
  const int64_t budgetNanos_;
  size_t batchBytes_;  // Of live objects. It falls if batches miss their deadline.
  std::deque<Batch> waiting_;
  std::vector<Walk> walks_;
};

}  // namespace moka::gc
