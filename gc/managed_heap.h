// What all collectors have in common: the heap's addresses, the workers, the bookkeeping around a pause, and the two
// phases of a full collection.
#pragma once

#include <memory>

#include "gc/gc_log.h"
#include "gc/mark_bitmap.h"
#include "runtime/object/heap_reserve.h"

namespace moka::gc {

inline constexpr std::string_view kAllocationFailure = "Allocation Failure";

class ManagedHeap : public Collector, public HeapReserve {
 public:
  // Reserves the heap and the collector's tables, and chooses the write barrier. Returns false if there is not enough
  // address space.
  virtual bool reserve() = 0;

  char* allocateOverdrawing(Thread& self, size_t bytes, Overdraft overdraft, WhenSpent whenSpent) final;
  std::vector<Object*> instancesOf(Thread& self, const WorldStopped& world, Class* klass) final;
  std::string classHistogram(Thread& self, bool liveOnly) final;

  const CollectorDescription& description() const final { return description_; }
  CollectionCount count(CollectionKind kind) const final { return counts_[static_cast<int>(kind)]; }
  int32_t threadCount() const final { return workers_->count(); }
  TenuringPolicy tenuringPolicy() const final { return {sizing_.tenuringAge(), sizing_.desiredSurvivorBytes()}; }
  void logAtExit() final { log_.exit(pools()); }

 protected:
  ManagedHeap(CollectorDescription description, std::unique_ptr<OldSpace> old, std::unique_ptr<Workers> workers);

  // Allocates without collecting. Returns null if a collection is due.
  virtual void* tryAllocate(Thread& self, size_t bytes) = 0;
  // Allocates without collecting, as long as the heap stays within `heapLimit`, which may be above its maximum.
  virtual void* allocateWithin(Thread& self, size_t bytes, size_t heapLimit) = 0;

  // Reserves the spaces with these sizes, beyond the heap's maximum and its overdraft for the old one.
  bool reserveSpaces(size_t extraOld, size_t eden, size_t survivor);
  // Call it at the end of reserve().
  void announceStart();

  // Runs `collect` as one pause, which it counts, logs and announces. `report` has the kind, the cause and the start.
  void pause(const WorldStopped& world, std::string_view title, CollectionReport report,
             const std::function<void(CollectionReport&)>& collect);

  // How long a soft reference may go unused before it is cleared. The time is proportional to the free memory.
  int64_t softIdleMillis() const;
  void logHistogram(const WorldStopped& world);
  // A pool's usage, with its initial size filled in.
  HeapUsage usageOfPool(size_t index, size_t used, size_t size, size_t max) const;

  const CollectorDescription description_;
  const std::unique_ptr<OldSpace> old_;
  const std::unique_ptr<Workers> workers_;
  HeapSizing sizing_;
  Spaces spaces_;
  GcLog log_;
  size_t liveBytes_ = 0;      // As the last marking of the whole heap found it.
  bool heapWasFull_ = false;  // The last collection did not make room for the allocation that caused it.
  int64_t lastPauseEnd_ = 0;

 private:
  void* overdraw(Thread& self, size_t bytes, Overdraft overdraft);
  std::string histogram(const WorldStopped& world);

  CollectionCount counts_[kCollectionKindCount];
  PoolUsages initialPools_;
  size_t overdrawnByStacks_ = 0;  // What object stacks have taken past the heap's limit since it was last within it.
};

}  // namespace moka::gc
