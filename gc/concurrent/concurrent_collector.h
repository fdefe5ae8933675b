// -XX:+UseConcurrentGC: a generational collector that marks and sweeps beside the program, and moves objects only in
// pauses with a deadline. docs/concurrent-collector.md explains the design.
//
// concurrent_collector.cpp has allocation and the pauses that it causes. cycle_thread.cpp has the threads that drive
// the cycles.
#pragma once

#include <random>

#include "gc/concurrent/evacuation.h"
#include "gc/concurrent/pacer.h"
#include "gc/concurrent/thread_watch.h"
#include "gc/managed_heap.h"
#include "runtime/thread/safepoint.h"

namespace moka::gc {

class ConcurrentCollector final : public ManagedHeap {
 public:
  ConcurrentCollector();

  bool reserve() override;

  void* allocate(Thread& self, size_t bytes) override;
  bool isOverdrawn() const override { return heap_.regions.usedCount() > heap_.maxRegions; }
  void retireTlab(Thread& thread) override;
  void collectFull(Thread& self, std::string_view cause, bool clearsSoft) override;
  void collectOnRequest(Thread& self, std::string_view cause) override;
  bool startCycle(Thread& self, std::string_view cause) override;
  void prepareForWalk(const WorldStopped& world) override { cycle_.finishSweep(world); }
  void forEachObject(const WorldStopped& world, const std::function<void(Object*)>& visit) override;

  HeapUsage usage() override;
  PoolUsages pools() override;

 private:
  // Stops the world for one of the short pauses. The time that this takes counts as a part of the pause.
  struct ShortStop {
    explicit ShortStop(Thread& self)
        : lock(self), startNanos(log::uptimeNanos()), world(self, StopTheWorld::Watches::Stay) {}

    ThreadListLock lock;
    int64_t startNanos;
    StopTheWorld world;
  };

  // concurrent_collector.cpp
  void* tryAllocate(Thread& self, size_t bytes) override;
  void* allocateWithin(Thread& self, size_t bytes, size_t heapLimit) override;
  void* pauseAndAllocate(Thread& self, size_t bytes);
  void* compactAndAllocate(Thread& self, size_t bytes);
  void keepPace(Thread& self, size_t bytes);

  // With `beginsCycle`, it promotes all survivors and then begins one.
  void runYoung(const ShortStop& stop, std::string_view cause, bool beginsCycle);
  std::vector<YoungRun> emptyYoung(const WorldStopped& world, std::vector<SlotBlock> slots,
                                   const Batches::Taken& batches, bool promotesAll);
  void runFull(const WorldStopped& world, std::string_view cause, int64_t softIdleMillis);
  void openEden(std::vector<YoungRun> survivors);
  void verify(const WorldStopped& world, std::string_view when);

  // cycle_thread.cpp
  bool ensureThreads();
  void signalThreads();
  // Asks for a cycle that begins after this call, and returns its number.
  uint64_t askForCycle(std::string_view cause);
  // Waits until that cycle has swept, or with `waitsForBatches` has ended.
  void awaitCycle(Thread& self, uint64_t number, bool waitsForBatches);
  void noteProgress();
  void serve(Thread& self);
  bool lacksPreparedRegions() const;
  // These return how long the thread may rest.
  int64_t driveCycle(Thread& self);
  int64_t tendIdleHeap(Thread& self);
  int64_t pauseForBatches(Thread& self);
  void pauseForCycle(Thread& self);
  void beginCycle(const WorldStopped& world, std::string_view cause);
  void dropDoomedCode(Thread& self);
  void helpMarking(Thread& self);
  void rest(Thread& self, int32_t seenSignals, int64_t nanos);

  const PauseBudget budget_;
  RegionHeap heap_;
  Cycle cycle_;
  Pacer pacer_;
  ThreadWatch watch_;
  std::vector<EvacuationNotes> notes_;
  std::minstd_rand stress_;  // Only for a thread that is alone in a pause.

  std::atomic<bool> hasThreads_ = false;
  std::atomic<int32_t> signals_ = 0;   // The collector's threads sleep until it changes.
  std::atomic<int32_t> progress_ = 0;  // Those that wait for a cycle do.
  std::atomic<int> waiters_ = 0;
  std::atomic<bool> isPauseWanted_ = false;
  std::atomic<bool> isCycleDue_ = false;
  std::atomic<const char*> requestCause_ = nullptr;  // Of a cycle that someone has asked for.
  // Cycles are numbered from 1. A full collection counts as a whole one.
  std::atomic<uint64_t> begunCycles_ = 0;
  std::atomic<uint64_t> sweptCycles_ = 0;
  std::atomic<uint64_t> endedCycles_ = 0;
  std::atomic<uint64_t> lastCycleWithDoomedCode_ = 0;
  std::string_view cycleCause_;
  int64_t cycleStartNanos_ = 0;
  int64_t lastBatchNanos_ = 0;
  int idleCyclesLeft_ = 0;
};

}  // namespace moka::gc
