// The concurrent collector's side of CollectorHooks, and what it keeps about the threads.
//
// After a pause every other thread is watched: its poll stays armed, so the collector hears when it first runs again.
// A thread that has not run holds no new references. So a pause visits only the threads that ran and those whose roots
// may move, and marking can scan a sleeping thread at leisure.
#pragma once

#include "gc/concurrent/cycle.h"
#include "runtime/object/collector_hooks.h"

namespace moka::gc {

class ThreadWatch final : public CollectorHooks {
 public:
  // `askForPause` is called once the work that waits for the next young pause has reached these limits.
  struct Limits {
    size_t slots;
    size_t threads;
  };
  ThreadWatch(RegionHeap& heap, Cycle& cycle, Limits limits, std::function<void()> askForPause)
      : heap_(heap), cycle_(cycle), limits_(limits), askForPause_(std::move(askForPause)) {}

  void record(RecordedStore store) override;
  void makeRoomForStores(Thread& self) override;
  void examineLater(Object* object) override;
  void noteChangedRoots() override;
  void wake(Thread& thread) override;
  bool isDying(Object* object, Weakness weakness) override { return cycle_.isDying(object, weakness); }
  void keepLoaded(ClassGroup& group) override;
  void keepLoaded(const CodeReferences& references) override;
  void keepAllLoaded() override;
  void beforeChangingFrames(Object* stackChunk) override;

  // The thread is the caller, or cannot run.
  void handOverStores(Thread& thread);
  void handOverAllStores(const WorldStopped& world);
  static void dropStores(Thread& thread) { thread.gc.nextStore = thread.gc.stores.data(); }

  // The threads that have run since the last young pause, and those whose roots refer to this rank or a lower one.
  static std::vector<Thread*> threadsToVisit(const WorldStopped& world, Rank lastMoving);
  // Watches the threads that a young pause has visited, as far as that is safe.
  void watch(const WorldStopped& world, std::span<Thread* const> visited);
  // Whether so many threads keep running that their objects should be promoted early.
  bool areMany(size_t threads) const { return threads > limits_.threads / 2; }

 private:
  RegionHeap& heap_;
  Cycle& cycle_;
  const Limits limits_;
  const std::function<void()> askForPause_;
  std::atomic<size_t> wokenThreads_ = 0;
  std::atomic<size_t> changedChunks_ = 0;
  Mutex mutex_{LockRank::Collector};
  std::vector<Object*> toExamine_;
};

}  // namespace moka::gc
