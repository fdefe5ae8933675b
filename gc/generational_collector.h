// What all collectors have in common: a copying young generation, allocation, and the decision of when to collect
// which generation. The thread whose allocation fails runs the pause.
//
// A collector supplies its names, its old space, its workers, and its way of collecting the whole heap.
#pragma once

#include <memory>

#include "gc/eden_allocator.h"
#include "gc/gc_log.h"
#include "gc/mark_bitmap.h"
#include "runtime/base/mutex.h"
#include "runtime/object/heap_reserve.h"

namespace moka::gc {

class GenerationalCollector : public Collector, public HeapReserve {
 public:
  GenerationalCollector(const CollectorNames& names, std::unique_ptr<OldSpace> old, std::unique_ptr<Workers> workers);

  // Reserves the heap and the collector's tables. Returns false if there is not enough address space.
  bool reserve();

  void* allocate(Thread& self, size_t bytes) override;
  char* allocateOverdrawing(Thread& self, size_t bytes, Overdraft overdraft, WhenSpent whenSpent) override;
  bool isOverdrawn() const override { return spaces_.used() > sizing_.maxHeap(); }
  void retireTlab(Thread& thread) override;
  void collectFull(Thread& self, std::string_view cause, bool clearsSoft) override;
  std::vector<Object*> instancesOf(Thread& self, const WorldStopped& world, Class* klass) override;
  std::string classHistogram(Thread& self, bool liveOnly) override;
  void forEachObject(const WorldStopped& world, const std::function<void(Object*)>& visit) override;

  HeapUsage usage() override;
  PoolUsages pools() override;
  std::vector<CollectionCount> counts() override { return {young_, full_}; }
  std::string_view poolName(HeapPool pool) const override { return names_.pools[pool]; }
  int32_t threadCount() const override { return workers_->count(); }
  TenuringPolicy tenuringPolicy() const override { return {sizing_.tenuringAge(), sizing_.desiredSurvivorBytes()}; }
  void logAtExit() override { log_.exit(pools()); }

 protected:
  // Performs a full collection. Afterwards the heap holds only live objects, all of them in the old space. With
  // `mustCompact` there must also be no gaps between them. The default implementation marks and compacts.
  virtual void collectWholeHeap(const WorldStopped& world, int64_t softIdleMillis, bool mustCompact);

  // The two phases of the default full collection, for use by subclasses too. Each logs its time.
  void markPhase(const WorldStopped& world, MarkBitmap& bitmap, int64_t softIdleMillis);
  void compactPhase(const WorldStopped& world, const MarkBitmap& bitmap);

  const CollectorNames& names_;
  const std::unique_ptr<OldSpace> old_;
  const std::unique_ptr<Workers> workers_;
  HeapSizing sizing_;
  Spaces spaces_;
  GcLog log_;

 private:
  // These allocate in the old space without collecting, and return null if that would grow the old space past
  // `maxExtent`, or the whole heap past `heapLimit`.
  void* allocateOld(Thread& self, size_t bytes, size_t maxExtent);
  void* allocateOldWithin(Thread& self, size_t bytes, size_t heapLimit);
  void* overdraw(Thread& self, size_t bytes, Overdraft overdraft);
  // Allocates without collecting. Returns null if a collection is due.
  void* tryAllocate(Thread& self, size_t bytes);
  // Runs ever more thorough collections until the allocation succeeds. Returns null if even the last one fails.
  void* collectAndAllocate(const WorldStopped& world, Thread& self, size_t bytes);
  void* allocateAfterFull(Thread& self, size_t bytes);
  void openEden(size_t request);

  bool isYoungCollectionWorthwhile() const;
  // How long a soft reference may go unused before it is cleared. The time is proportional to the free memory.
  int64_t softIdleMillis() const;
  // These each run one pause. `request` is the size of the allocation that eden should have room for afterwards.
  void runYoung(const WorldStopped& world, const YoungPlan& plan, size_t request);
  void runFull(const WorldStopped& world, std::string_view cause, int64_t softIdleMillis, bool mustCompact,
               size_t request);
  template <typename Collect>
  void pause(const WorldStopped& world, CollectionCount& count, std::string_view cause, Collect collect);
  std::string histogram(const WorldStopped& world);

  EdenAllocator eden_;
  Mutex oldAllocationMutex_{LockRank::OldAllocation};
  PoolUsages initialPools_{};
  size_t liveAfterFull_ = 0;
  // What object stacks have taken past the heap's limit since it was last within it.
  size_t overdrawnByStacks_ = 0;
  bool heapWasFull_ = false;  // The last collection did not make room for the allocation that caused it.
  // The share of the young generation that the last collection promoted. A full collection sets it to what a young one
  // would have promoted.
  double promotedShare_ = 0;
  int64_t pauseStart_ = 0;
  int64_t lastPauseEnd_ = 0;
  CollectionCount young_;
  CollectionCount full_;
};

}  // namespace moka::gc
