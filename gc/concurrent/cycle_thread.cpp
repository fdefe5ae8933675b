// The concurrent collector's own threads. One drives the cycles and runs their pauses, and any others only mark. They
// are threads of the VM, so a pause stops them between two steps like any other.
#include <thread>

#include "gc/concurrent/concurrent_collector.h"
#include "runtime/code/code_sweeper.h"
#include "runtime/exec/thread_life.h"
#include "runtime/thread/list_lock_state.h"

namespace moka::gc {
namespace {

constexpr size_t kStackBytes = 512 << 10;
constexpr int64_t kPatienceNanos = 100'000;
constexpr int64_t kForever = INT64_MAX;
// A program that has gone quiet gets a cycle after this time, unless that would take over a hundredth of it.
constexpr int64_t kIdleNanos = 15'000'000'000;
constexpr int64_t kIdleShare = 100;
constexpr uint64_t kCyclesPerThoroughUnloading = 8;

constexpr std::string_view kOccupancy = "Heap Occupancy";
constexpr std::string_view kIdleHeap = "Idle Heap";
constexpr std::string_view kRecordedWork = "Recorded Work";
constexpr std::string_view kCompaction = "Compaction";

// Sleeps now and then, so that the program runs at every point of a cycle.
void dawdle(Thread& self) {
  thread_local std::minstd_rand random(self.os.id);
  if (random() % 8 != 0) return;
  SafeScope safe(self);
  std::this_thread::sleep_for(std::chrono::microseconds(random() % 400));
}

}  // namespace

// They start at the first pause, so that a short program never pays for them. If the system refuses, a full collection
// takes the place of each cycle, and the next pause tries again.
bool ConcurrentCollector::ensureThreads() {
  if (hasThreads_.exchange(true)) return true;
  auto drive = [](Thread& self, void* owner) { static_cast<ConcurrentCollector*>(owner)->serve(self); };
  auto help = [](Thread& self, void* owner) { static_cast<ConcurrentCollector*>(owner)->helpMarking(self); };
  if (!threads::startInternal("Concurrent GC", kStackBytes, drive, this)) {
    hasThreads_ = false;
    noteProgress();
    return false;
  }
  for (int64_t i = 1; i < flags::ConcGCThreads; i++)
    threads::startInternal(fmt::format("GC Marker#{}", i), kStackBytes, help, this);
  return true;
}

void ConcurrentCollector::signalThreads() {
  signals_++;
  futexWake(signals_, INT32_MAX);
}

void ConcurrentCollector::noteProgress() {
  progress_++;
  futexWake(progress_, INT32_MAX);
}

// The caller is Running, so no cycle begins between the two statements.
uint64_t ConcurrentCollector::askForCycle(std::string_view cause) {
  requestCause_ = cause.data();
  signalThreads();
  return begunCycles_ + 1;
}

void ConcurrentCollector::awaitCycle(Thread& self, uint64_t number, bool waitsForBatches) {
  const std::atomic<uint64_t>& done = waitsForBatches ? endedCycles_ : sweptCycles_;
  waiters_++;
  signalThreads();
  SafeScope safe(self);
  for (int32_t seen = progress_; done < number && hasThreads_; seen = progress_) futexWait(progress_, seen);
  waiters_--;
}

bool ConcurrentCollector::startCycle(Thread& /*self*/, std::string_view cause) {
  if (holdsThreadList() || !ensureThreads()) return false;
  if (begunCycles_ == sweptCycles_) askForCycle(cause);
  return true;
}

// Code that kept dead classes loaded is gone after the first cycle, and a second one then unloads them.
void ConcurrentCollector::collectOnRequest(Thread& self, std::string_view cause) {
  if (!flags::ExplicitGCInvokesConcurrent || holdsThreadList() || !ensureThreads())
    return collectFull(self, cause, false);
  uint64_t number = askForCycle(cause);
  awaitCycle(self, number, true);
  if (lastCycleWithDoomedCode_ >= number) awaitCycle(self, askForCycle(cause), true);
}

void ConcurrentCollector::rest(Thread& self, int32_t seenSignals, int64_t nanos) {
  SafeScope safe(self);
  futexWait(signals_, seenSignals, Deadline::afterNanos(nanos));
}

// The system may take milliseconds to supply a page. This thread waits for that, so that no pause or request has to.
bool ConcurrentCollector::lacksPreparedRegions() const {
  size_t resident = heap_.regions.residentCount();
  return resident <
         std::min({heap_.regions.usedCount() + pacer_.regionsToPrepare(), pacer_.regionsToKeep(), heap_.maxRegions});
}

void ConcurrentCollector::serve(Thread& self) {
  for (;;) {
    if (flags::StressConcurrentGC) dawdle(self);
    pollSafepoint(self);
    int32_t seen = signals_;
    if (isPauseWanted_) {
      ShortStop stop(self);
      if (isPauseWanted_) runYoung(stop, kRecordedWork, false);
    }
    int64_t nanos = driveCycle(self);
    if (lacksPreparedRegions()) {
      SafeScope safe(self);
      heap_.regions.prepareFree();
    } else if (nanos > 0) {
      rest(self, seen, nanos);
    }
  }
}

int64_t ConcurrentCollector::driveCycle(Thread& self) {
  switch (cycle_.step()) {
    case Cycle::Need::MoreSteps: return 0;
    case Cycle::Need::Patience: return kPatienceNanos;
    case Cycle::Need::Pause: pauseForCycle(self); return 0;
    case Cycle::Need::YoungPause: return pauseForBatches(self);
    case Cycle::Need::Nothing: return tendIdleHeap(self);
  }
  MOKA_UNREACHABLE();
}

// A full collection or a heap walk may have changed the phase before the world stopped.
void ConcurrentCollector::pauseForCycle(Thread& self) {
  Cycle::Phase phase = cycle_.phase();
  if (phase == Cycle::Phase::Sweeping) dropDoomedCode(self);
  ShortStop stop(self);
  if (cycle_.phase() != phase) return;
  pause(stop.world, cycle_.titleOfPause(),
        {.kind = CollectionKind::Cycle, .cause = cycleCause_, .startNanos = stop.startNanos},
        [&](CollectionReport& report) {
          watch_.handOverAllStores(stop.world);
          cycle_.advance(stop.world, log::uptimeNanos() + budget_.remark);
          report.hasCollectedOld = phase == Cycle::Phase::Sweeping;
        });
  verify(stop.world, "after a pause of a cycle");
  if (cycle_.phase() == Cycle::Phase::Finalizing) signalThreads();
  if (phase != Cycle::Phase::Sweeping) return;

  liveBytes_ = cycle_.markedBytes();
  sizing_.afterFull(liveBytes_);
  pacer_.endCycle(lastPauseEnd_, liveBytes_);
  log_.noteCycle(log::Tag::Gc, "Concurrent Mark Cycle {:.3f}ms",
                 static_cast<double>(lastPauseEnd_ - cycleStartNanos_) / 1e6);
  sweptCycles_ = begunCycles_.load();
  isCycleDue_ = flags::StressConcurrentGC;
  noteProgress();
}

void ConcurrentCollector::dropDoomedCode(Thread& self) {
  std::vector<CompiledMethod*> doomed = cycle_.takeDoomedCode();
  if (doomed.empty()) return;
  lastCycleWithDoomedCode_ = begunCycles_.load();
  int64_t startNanos = log::uptimeNanos();
  StopTheWorld world(self);
  invalidateCode(self, doomed);
  findRunningCode(world);
  freeObsoleteCode(world);
  log_.noteCycle(log::Tag::Gc, "Pause Unload Code {:.3f}ms",
                 static_cast<double>(log::uptimeNanos() - startNanos) / 1e6);
}

// Pauses for allocation move the batches too. If those are rare, this adds some, with time for the program between
// them. A cycle that the heap needs cannot wait for that.
int64_t ConcurrentCollector::pauseForBatches(Thread& self) {
  bool isOverdue = isCycleDue_ && !flags::StressConcurrentGC;
  int64_t interval = flags::StressConcurrentGC ? kPatienceNanos : waiters_ != 0 ? budget_.batches : 2 * budget_.goal;
  int64_t wait = lastBatchNanos_ + interval - log::uptimeNanos();
  if (wait > 0 && !isOverdue) return wait;
  ShortStop stop(self);
  if (cycle_.phase() != Cycle::Phase::Moving) return 0;
  if (isOverdue) {
    watch_.handOverAllStores(stop.world);
    cycle_.batches.dropAll(stop.world);
    cycle_.endIfMoved(stop.world);
  } else {
    runYoung(stop, kCompaction, false);
  }
  return 0;
}

int64_t ConcurrentCollector::tendIdleHeap(Thread& self) {
  const char* request = requestCause_;
  if (request == nullptr && !isCycleDue_ && heap_.regions.discardFree(pacer_.regionsToKeep())) return 0;
  if (endedCycles_.exchange(begunCycles_) != begunCycles_) noteProgress();
  std::string_view cause = request != nullptr ? request : kOccupancy;
  if (request == nullptr && !isCycleDue_) {
    if (idleCyclesLeft_ == 0 || heap_.regions.residentCount() * kRegionBytes <= flags::InitialHeapSize)
      return kIdleNanos;
    int64_t wait = lastPauseEnd_ + std::max(kIdleNanos, kIdleShare * pacer_.cycleNanos()) - log::uptimeNanos();
    if (wait > 0) return wait;
    idleCyclesLeft_--;
    cause = kIdleHeap;
  }
  uint64_t number = begunCycles_;
  {
    SafeScope safe(self);  // A page fault in a step of marking would hold up a pause.
    touch(spaces_.markBits.start<char>(),
          (heap_.regions.top() - heap_.regions.bottom()) / kBlockBytes * sizeof(uint64_t));
  }
  ShortStop stop(self);
  if (begunCycles_ == number) runYoung(stop, cause, true);
  return 0;
}

void ConcurrentCollector::beginCycle(const WorldStopped& world, std::string_view cause) {
  uint64_t number = ++begunCycles_;
  bool wasRequested = requestCause_.exchange(nullptr) != nullptr;
  cycleCause_ = cause;
  cycleStartNanos_ = log::uptimeNanos();
  log_.beginCycle();
  log_.noteCycle(log::Tag::Gc, "Concurrent Mark Cycle");
  pacer_.beginCycle(cycleStartNanos_);
  cycle_.begin(world, {.softIdleMillis = softIdleMillis(),
                       .bytesToCompact = pacer_.bytesToCompact(),
                       .unloadsAll = wasRequested || cause == kIdleHeap || number % kCyclesPerThoroughUnloading == 0});
  if (flags::ConcGCThreads > 1) signalThreads();
}

void ConcurrentCollector::helpMarking(Thread& self) {
  for (;;) {
    pollSafepoint(self);
    int32_t seen = signals_;
    if (!cycle_.isMarking()) {
      rest(self, seen, kForever);
    } else if (!cycle_.marker()->step()) {
      rest(self, seen, kPatienceNanos);
    }
  }
}

}  // namespace moka::gc
