// What the collectors that work only in pauses have in common: a copying young generation, allocation, and the decision
// of when to collect which generation. The thread whose allocation fails runs the pause.
//
// Such a collector supplies its description, its old space, its workers, and its way of collecting the whole heap.
#pragma once

#include "gc/eden_allocator.h"
#include "gc/managed_heap.h"
#include "runtime/base/mutex.h"

namespace moka::gc {

class GenerationalCollector : public ManagedHeap {
 public:
  // The description's pools are eden, the survivor spaces and the old space.
  GenerationalCollector(CollectorDescription description, std::unique_ptr<OldSpace> old,
                        std::unique_ptr<Workers> workers);

  bool reserve() override;

  void* allocate(Thread& self, size_t bytes) override;
  bool isOverdrawn() const override { return spaces_.used() > sizing_.maxHeap(); }
  void retireTlab(Thread& thread) override;
  void collectFull(Thread& self, std::string_view cause, bool clearsSoft) override;
  void forEachObject(const WorldStopped& world, const std::function<void(Object*)>& visit) override;

  HeapUsage usage() override;
  PoolUsages pools() override;

 protected:
  // Performs a full collection. Afterwards the heap holds only live objects, all of them in the old space. With
  // `mustCompact` there must also be no gaps between them. The default implementation marks and compacts.
  virtual void collectWholeHeap(const WorldStopped& world, int64_t softIdleMillis, bool mustCompact);

  // The two phases of the default full collection, for use by subclasses too. Each logs its time.
  void markPhase(const WorldStopped& world, MarkBitmap& bitmap, int64_t softIdleMillis);
  void compactPhase(const WorldStopped& world, const MarkBitmap& bitmap);

 private:
  // Allocates in the old space without collecting, and returns null if that would grow it past `maxExtent`.
  void* allocateOld(Thread& self, size_t bytes, size_t maxExtent);
  void* allocateWithin(Thread& self, size_t bytes, size_t heapLimit) override;
  void* tryAllocate(Thread& self, size_t bytes) override;
  // Runs ever more thorough collections until the allocation succeeds. Returns null if even the last one fails.
  void* collectAndAllocate(const WorldStopped& world, Thread& self, size_t bytes);
  void* allocateAfterFull(Thread& self, size_t bytes);
  void openEden(size_t request);

  bool isYoungCollectionWorthwhile() const;
  // These each run one pause. `request` is the size of the allocation that eden should have room for afterwards.
  void runYoung(const WorldStopped& world, const YoungPlan& plan, size_t request);
  void runFull(const WorldStopped& world, std::string_view cause, int64_t softIdleMillis, bool mustCompact,
               size_t request);
  void collectAndCheck(const WorldStopped& world, CollectionKind kind, std::string_view cause,
                       const std::function<void()>& collect);

  EdenAllocator eden_;
  Mutex oldAllocationMutex_{LockRank::OldAllocation};
  // The share of the young generation that the last collection promoted. A full collection sets it to what a young one
  // would have promoted.
  double promotedShare_ = 0;
};

}  // namespace moka::gc
