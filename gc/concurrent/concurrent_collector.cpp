#include "gc/concurrent/concurrent_collector.h"

#include <thread>

#include "gc/concurrent/full_compaction.h"
#include "gc/concurrent/region_verifier.h"
#include "gc/reference_processor.h"
#include "gc/worker_threads.h"
#include "runtime/base/machine.h"
#include "runtime/object/events.h"
#include "runtime/thread/list_lock_state.h"
#include "runtime/thread/locking.h"
#include "runtime/thread/threads.h"

namespace moka::gc {
namespace {

// What a pause spends on a thread that has run, and on a monitor. They limit how many it takes on.
constexpr int64_t kNanosPerThread = 2000;
constexpr int64_t kNanosPerMonitor = 1000;
constexpr size_t kBytesBetweenPolls = kMegabyte;
// After this many cycles without any pause for allocation, the heap is as small as it will get.
constexpr int kIdleCycles = 2;
constexpr int kMostCyclesForAllocation = 4;

CollectorDescription describe() {
  return {.name = "Concurrent",
          .youngGeneration = "Young",
          .oldGeneration = "Old",
          .managers = {{"Concurrent Young", "G1New"}, {"Concurrent Full", "G1Full"}, {"Concurrent Cycles", "G1Old"}},
          .pools = {{"Concurrent Eden Space", PoolRole::Eden},
                    {"Concurrent Survivor Space", PoolRole::Survivor},
                    {"Concurrent Old Gen", PoolRole::Old}}};
}

// On two processors, a second worker would often have to wait for one, and the pause with it.
std::unique_ptr<Workers> newWorkers() {
  if (flags::ParallelGCThreads == 0 && machine::processorCount() <= 2) flags::ParallelGCThreads = 1;
  return newWorkerThreads();
}

size_t bytesOf(std::span<const YoungRun> runs) {
  size_t bytes = 0;
  for (YoungRun run : runs) bytes += run.size();
  return bytes;
}

}  // namespace

ConcurrentCollector::ConcurrentCollector()
    : ManagedHeap(describe(), std::make_unique<OldSpace>(), newWorkers()),
      budget_(flags::MaxGCPauseMillis),
      heap_(spaces_, sizing_.maxHeap(), Batches::mostSlotsWithin(budget_.batches * 3 / 2)),
      cycle_(heap_, budget_.batches),
      pacer_(heap_, budget_),
      watch_(heap_, cycle_,
             {.slots = Batches::mostSlotsWithin(budget_.usual) * workers_->count(),
              .threads = static_cast<size_t>(budget_.usual / kNanosPerThread * workers_->count())},
             [this] {
               if (!isPauseWanted_.exchange(true)) signalThreads();
             }),
      notes_(workers_->count()) {
  if (flags::ConcGCThreads == 0) flags::ConcGCThreads = std::max((machine::processorCount() + 2) / 4, 1);
  flags::ConcGCThreads = std::min(flags::ConcGCThreads, kMostCollectorThreads);
}

// The extra addresses let a large object find adjacent regions in a heap that has many holes.
bool ConcurrentCollector::reserve() {
  if (!reserveSpaces(sizing_.maxHeap() / 3, 0, 0) || !heap_.regions.reserve()) return false;
  collectorHooks = &watch_;
  heap::geometry.bytesBetweenPolls = kBytesBetweenPolls;
  // The old version of a class may still run, and nothing leads to it any more.
  events::classRedefined.listen(
      [](const WorldStopped& /*world*/, Class& /*klass*/) { collectorHooks->keepAllLoaded(); });
  if (flags::AlwaysPreTouch) touch(heap_.regions.bottom(), flags::InitialHeapSize);
  openEden({});
  announceStart();
  return true;
}

void* ConcurrentCollector::tryAllocate(Thread& self, size_t bytes) {
  return heap_.young.allocate(self.tlab, bytes, YoungRegions::Limit::Eden, heap_.maxRegions);
}

void* ConcurrentCollector::allocateWithin(Thread& self, size_t bytes, size_t heapLimit) {
  return heap_.young.allocate(self.tlab, bytes, YoungRegions::Limit::Heap, heapLimit / kRegionBytes);
}

// A thread that holds up all others must not wait for a cycle.
void* ConcurrentCollector::allocate(Thread& self, size_t bytes) {
  bool mayWait = !holdsThreadList();
  if (mayWait) keepPace(self, bytes);
  if (void* memory = tryAllocate(self, bytes)) return memory;
  bool wasFull = heapWasFull_;
  mayWait = mayWait && ensureThreads();
  if (void* memory = pauseAndAllocate(self, bytes)) return memory;

  // A cycle that is under way may free enough, and a new one also frees what has died since that began. If the room is
  // then still scattered, the next ones know which regions are sparse, and empty those.
  bool mayHelp = mayWait && !wasFull && regionsFor(bytes) <= heap_.maxRegions;
  for (int round = endedCycles_ == begunCycles_ ? 1 : 0; mayHelp && round <= kMostCyclesForAllocation; round++) {
    uint64_t number = round == 0 ? begunCycles_.load() : askForCycle(kAllocationFailure);
    for (bool waitsForBatches : {false, true}) {
      awaitCycle(self, number, waitsForBatches);
      if (void* memory = pauseAndAllocate(self, bytes)) return memory;
    }
    mayHelp = round == 0 || heap_.used() + bytes < sizing_.maxHeap() / 4 * 3;
  }
  return compactAndAllocate(self, bytes);
}

// Only one of the threads that find eden full stops the others. They wait for the list, and then find room.
void* ConcurrentCollector::pauseAndAllocate(Thread& self, size_t bytes) {
  ThreadListLock lock(self);
  if (void* memory = tryAllocate(self, bytes)) return memory;
  if (heap_.young.regionCount() == 0) return nullptr;
  ShortStop stop(self);
  idleCyclesLeft_ = kIdleCycles;
  runYoung(stop, kAllocationFailure, false);
  return tryAllocate(self, bytes);
}

void* ConcurrentCollector::compactAndAllocate(Thread& self, size_t bytes) {
  StopTheWorld world(self);
  for (int64_t softIdle : {softIdleMillis(), ReferenceProcessor::kClearSoft}) {
    if (void* memory = tryAllocate(self, bytes)) return memory;
    runFull(world, kAllocationFailure, softIdle);
  }
  void* memory = tryAllocate(self, bytes);
  heapWasFull_ = memory == nullptr;
  return memory;
}

// Slows a thread that is about to take memory, if the cycle is late. It marks meanwhile if it can.
void ConcurrentCollector::keepPace(Thread& self, size_t bytes) {
  if (begunCycles_ == sweptCycles_) return;
  double share = cycle_.phase() == Cycle::Phase::Marking ? pacer_.shareDone(cycle_.markedBytes()) : 1;
  size_t taken = std::min(std::max(bytes, self.tlab.nextSize), kRegionBytes);
  int64_t nanos = pacer_.delayNanos(share) * static_cast<int64_t>(taken) / static_cast<int64_t>(kRegionBytes);
  if (nanos == 0) return;
  int64_t end = log::uptimeNanos() + nanos;
  while (cycle_.isMarking() && cycle_.marker()->step()) {
    pollSafepoint(self);
    if (log::uptimeNanos() >= end) return;
  }
  SafeScope safe(self);
  std::this_thread::sleep_for(std::chrono::nanoseconds(end - log::uptimeNanos()));
}

void ConcurrentCollector::retireTlab(Thread& thread) {
  heap_.young.retire(thread.tlab);
  watch_.handOverStores(thread);
}

void ConcurrentCollector::runYoung(const ShortStop& stop, std::string_view cause, bool beginsCycle) {
  const WorldStopped& world = stop.world;
  int64_t mutatorNanos = stop.startNanos - lastPauseEnd_;
  watch_.handOverAllStores(world);
  verify(world, "before a young pause");
  std::vector<SlotBlock> slots = heap_.logs.take(kYoungRank);
  Batches::Taken batches;
  if (cycle_.phase() == Cycle::Phase::Moving) batches = cycle_.batches.takeForPause(world, slots);
  std::string_view title = beginsCycle               ? "Young (Concurrent Start)"
                           : batches.regions.empty() ? "Young (Normal)"
                                                     : "Young (Mixed)";

  pause(world, title, {.cause = cause, .startNanos = stop.startNanos}, [&](CollectionReport& report) {
    report.hasCollectedOld = !batches.regions.empty();
    std::vector<YoungRun> survivors = emptyYoung(world, std::move(slots), batches, beginsCycle);
    if (cause == kAllocationFailure) sizing_.afterYoung(log::uptimeNanos() - stop.startNanos, mutatorNanos);
    openEden(std::move(survivors));
    cycle_.endIfMoved(world);
    pacer_.notePromotion(log::uptimeNanos());
    if (beginsCycle) beginCycle(world, cause);
  });
  if (!batches.regions.empty()) lastBatchNanos_ = lastPauseEnd_;
  verify(world, "after a young pause");
  isPauseWanted_ = false;
  isCycleDue_ =
      begunCycles_ == sweptCycles_ && (pacer_.isCycleDue(cycle_.batches.areLeft()) || flags::StressConcurrentGC);
  if (isCycleDue_ || cycle_.phase() >= Cycle::Phase::Moving || lacksPreparedRegions()) signalThreads();
  pending_references::announce();
}

// Returns the survivors. If the copying is skipped or undone, the young regions become old as they are.
std::vector<YoungRun> ConcurrentCollector::emptyYoung(const WorldStopped& world, std::vector<SlotBlock> slots,
                                                      const Batches::Taken& batches, bool promotesAll) {
  using Outcome = EvacuationResult::Outcome;
  int64_t start = log::uptimeNanos();
  std::vector<Thread*> threads = ThreadWatch::threadsToVisit(world, batches.lastRank);
  for (Thread* thread : threads) heap_.young.retireForPause(thread->tlab);
  locking::deflateIdle(world, budget_.usual / 3 / kNanosPerMonitor);
  watch_.handOverStores(*Thread::current());
  size_t edenBytes = heap_.young.edenUsed();
  std::vector<YoungRun> young = heap_.young.close();
  uint64_t promotedBefore = heap_.promotedBytes;

  bool copies = promotesAll || !batches.regions.empty() || !pacer_.skipsCopying();
  bool missesDeadline = flags::StressConcurrentGC && stress_() % 8 == 0;
  EvacuationResult result;
  if (copies) {
    result = evacuate(
        world, heap_, *workers_, notes_,
        {.young = young,
         .batchRegions = batches.regions,
         .slots = std::move(slots),
         .threads = threads,
         .survivorCapacity = sizing_.survivor(),
         .tenuringAge =
             promotesAll || watch_.areMany(threads.size()) ? 0 : std::min(sizing_.tenuringAge(), mark::kMaxAge),
         .deadlineNanos = start + pacer_.deadlineNanos(),
         .mostSteps = missesDeadline ? size_t{1} << stress_() % 16 : SIZE_MAX});
  }
  bool wasUndone = result.outcome != Outcome::Done;
  bool wasLate = result.outcome == Outcome::PastDeadline;
  cycle_.batches.afterPause(batches, wasUndone, wasLate);
  if (wasUndone) {
    ThreadWatch::dropStores(*Thread::current());
    log_.note(log::Tag::GcPromotion, "Promoted in place: {}",
              wasLate ? "the deadline has passed" : "no room for copies");
  }
  if (wasUndone || !copies) {
    for (YoungRun run : young) {
      heap_.promoteInPlace(run);
      cycle_.batches.walkLater(run);
    }
    // Nothing is young now, but any root may refer into the first batch.
    for (Thread* thread : threads) thread->gc.lowestRank = cycle_.batches.areLeft() ? kYoungRank + 1 : kOldRank;
  } else {
    sizing_.chooseTenuringAge(result.ages);
    log_.ages(result.ages, sizing_);
  }
  watch_.handOverStores(*Thread::current());
  watch_.watch(world, threads);

  if (copies && batches.regions.empty() && result.outcome != Outcome::NoRoom && !missesDeadline) {
    size_t surviving = heap_.promotedBytes - promotedBefore + bytesOf(result.survivors);
    pacer_.afterEvacuation({.youngBytes = bytesOf(young),
                            .edenBytes = edenBytes,
                            .survivingBytes = wasLate ? std::nullopt : std::optional(surviving),
                            .steps = result.steps,
                            .start = start,
                            .nanos = log::uptimeNanos() - start});
  }
  return std::move(result.survivors);
}

void ConcurrentCollector::openEden(std::vector<YoungRun> survivors) {
  bool sharesPauses = cycle_.phase() == Cycle::Phase::Moving && cycle_.batches.areLeft();
  sizing_.fitEden(heap_.regions.usedCount() * kRegionBytes, 0, pacer_.edenLimit() / (sharesPauses ? 2 : 1));
  size_t bytes = std::max(sizing_.eden(), kRegionBytes);
  if (flags::StressGC != 0) bytes = std::min(bytes, alignUp(flags::StressGC, Object::kAlignment));
  heap_.young.open(bytes, std::move(survivors));
}

void ConcurrentCollector::collectFull(Thread& self, std::string_view cause, bool clearsSoft) {
  if (!holdsThreadList()) ensureThreads();  // From now on there are old objects, whose stores fill the logs.
  StopTheWorld world(self);
  runFull(world, cause, clearsSoft ? ReferenceProcessor::kClearSoft : softIdleMillis());
}

void ConcurrentCollector::runFull(const WorldStopped& world, std::string_view cause, int64_t softIdleMillis) {
  events::fullCollectionDue.announce(world);
  pause(world, "Full", {.kind = CollectionKind::Full, .cause = cause, .startNanos = log::uptimeNanos()},
        [&](CollectionReport& report) {
          watch_.handOverAllStores(world);
          verify(world, "before a full collection");
          if (begunCycles_ != sweptCycles_) log_.noteCycle(log::Tag::Gc, "Concurrent Mark Abort");
          cycle_.cancel(world);
          for (Thread* thread : threads::all(world)) heap_.young.retireForPause(thread->tlab);
          locking::deflateIdle(world);
          heap_.young.close();
          heap_.logs.take(kYoungRank);
          compactRegions(world, heap_, *workers_, log_, softIdleMillis);

          liveBytes_ = heap_.oldUsed();
          sizing_.afterFull(liveBytes_);
          pacer_.beginCycle(report.startNanos);
          pacer_.endCycle(log::uptimeNanos(), liveBytes_);
          openEden({});
          while (heap_.regions.discardFree(pacer_.regionsToKeep())) {
          }
          logHistogram(world);
          verify(world, "after a full collection");
        });
  endedCycles_ = sweptCycles_ = ++begunCycles_;
  isCycleDue_ = false;
  requestCause_ = nullptr;
  noteProgress();
  pending_references::announce();
}

void ConcurrentCollector::verify(const WorldStopped& world, std::string_view when) {
  if (!flags::VerifyHeap) return;
  watch_.handOverAllStores(world);
  verifyRegions(world, heap_, cycle_, when);
}

void ConcurrentCollector::forEachObject(const WorldStopped& world, const std::function<void(Object*)>& visit) {
  prepareForWalk(world);
  heap_.young.fillUnused(world);
  for (char* next = heap_.regions.bottom(); next < heap_.regions.top();) {
    if (heap_.regions.isFree(next)) {
      next += kRegionBytes;
      continue;
    }
    auto* object = reinterpret_cast<Object*>(next);
    next += objectSize(object, object->klass());
    if (!old_->isFiller(object)) visit(object);
  }
}

// The figures are capped, because the JDK's MemoryUsage rejects a usage above the maximum, as an overdraft would give.
HeapUsage ConcurrentCollector::usage() {
  size_t used = std::min(heap_.used(), sizing_.maxHeap());
  size_t committed = std::max({used, heap_.regions.residentCount() * kRegionBytes, flags::InitialHeapSize});
  return {flags::InitialHeapSize, used, std::min(committed, sizing_.maxHeap()), sizing_.maxHeap()};
}

PoolUsages ConcurrentCollector::pools() {
  const YoungRegions& young = heap_.young;
  size_t committed = usage().committed;
  size_t youngBytes = std::min(young.edenCapacity() + young.survivorBytes(), committed);
  return {usageOfPool(0, young.edenUsed(), young.edenCapacity(), sizing_.maxEden()),
          usageOfPool(1, young.survivorBytes(), young.survivorBytes(), sizing_.maxSurvivor()),
          usageOfPool(2, heap_.oldUsed(), committed - youngBytes, sizing_.maxHeap())};
}

std::unique_ptr<ManagedHeap> newConcurrentCollector() { return std::make_unique<ConcurrentCollector>(); }

}  // namespace moka::gc
