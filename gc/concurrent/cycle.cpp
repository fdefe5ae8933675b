#include "gc/concurrent/cycle.h"

#include "runtime/base/log.h"
#include "runtime/thread/threads.h"

namespace moka::gc {
namespace {

// Unloading walks all code and profiles in a pause. A few hidden classes are not worth that.
constexpr size_t kLeastGroupsToUnload = 256;
constexpr int kRegionsSweptInStep = 4;
constexpr size_t kRegionsUnmarkedInStep = 256;

}  // namespace

void Cycle::begin(const WorldStopped& world, const Plan& plan) {
  heap_.logs.take(kYoungRank);  // What is left there is not needed, and may lie in objects that this cycle frees.
  heap_.spaces.old.top = heap_.regions.top();
  heap_.marks = &marks_.emplace(heap_.spaces);
  batches.choose(world, plan.bytesToCompact);
  heap_.regions.setMarking(true);
  isTracing = true;
  clearing_.emplace(heap_, marker_.emplace(world, heap_, plan.softIdleMillis));
  unloadsAll_ = plan.unloadsAll;
  phase_ = Phase::Marking;
}

Cycle::Need Cycle::step() {
  auto thenPause = [](bool hasWorked) { return hasWorked ? Need::MoreSteps : Need::Pause; };
  switch (phase_) {
    case Phase::Idle: return Need::Nothing;
    case Phase::Marking:
    case Phase::Finalizing: return stepMarking();
    case Phase::ClearingWeak: return thenPause(clearing_->clearWeak() || clearing_->findDueFinalizers());
    case Phase::ClearingAll:
      return thenPause(clearing_->clearWeak() || clearing_->handOverFinalizers() || clearing_->clearPhantom() ||
                       clearing_->clearRoots());
    case Phase::Sweeping: return thenPause(sweepSome());
    case Phase::Moving: return batches.walkSome() ? Need::MoreSteps : Need::YoungPause;
    case Phase::Ending:
      if (clearSomeMarks() || heap_.gaps.trim()) return Need::MoreSteps;
      marks_.reset();
      phase_ = Phase::Idle;
      return Need::Nothing;
  }
  MOKA_UNREACHABLE();
}

Cycle::Need Cycle::stepMarking() {
  if (marker_->step()) return Need::MoreSteps;
  if (!marker_->isIdle()) return Need::Patience;
  return traceCode() || clearing_->siftFinal() ? Need::MoreSteps : Need::Pause;
}

// Code that needs an unreached class comes last, when nothing else can lead to that class any more.
bool Cycle::traceCode() {
  ClassTracer& tracer = marker_->classes;
  if (tracer.traceCallableCode(nullptr) || tracer.hasReachedGroupsSinceCode()) return true;
  ClassTracer::Unreached dead = tracer.countUnreached();
  if (dead.groups == 0) return false;
  if (unloadsAll_ || dead.loaders != 0 || dead.groups >= kLeastGroupsToUnload)
    return tracer.traceCallableCode(&doomedCode_);
  tracer.keepAll();
  return true;
}

std::string_view Cycle::titleOfPause() const {
  return phase_ == Phase::Sweeping ? "Cleanup" : phase_ == Phase::ClearingAll ? "Sweep Start" : "Remark";
}

void Cycle::advance(const WorldStopped& world, int64_t deadlineNanos) {
  if (isMarking()) {
    if (!completeMarking(world, deadlineNanos)) return;
    if (!clearing_->mayHaveFinalizers()) return endMarking(world);
    phase_ = Phase::ClearingWeak;
  } else if (phase_ == Phase::ClearingWeak) {
    marker_->discoversFinal = false;
    phase_ = Phase::Finalizing;
  } else if (phase_ == Phase::ClearingAll) {
    beginSweep();
  } else if (phase_ == Phase::Sweeping) {
    phase_ = Phase::Moving;
    endIfMoved(world);
  }
}

bool Cycle::completeMarking(const WorldStopped& world, int64_t deadlineNanos) {
  marker_->classes.traceCompilations(world);
  while (marker_->step() && log::uptimeNanos() < deadlineNanos) {
  }
  return marker_->isIdle() && !marker_->classes.hasReachedGroupsSinceCode();
}

// Dead classes go at once, since nothing keeps the program from finding them after this.
void Cycle::endMarking(const WorldStopped& world) {
  heap_.regions.setMarking(false);
  phase_ = Phase::ClearingAll;
  ClassTracer& tracer = marker_->classes;
  if (tracer.countUnreached().groups == 0) return tracer.finishWithoutUnloading(world);
  tracer.finish(world, [&](const Object* object) { return !clearing_->isDead(object); });
}

void Cycle::beginSweep() {
  isTracing = false;
  markedBytes_ = marker_->markedBytes();
  clearing_.reset();
  marker_.reset();
  heap_.gaps.clear();
  heap_.regions.beginSweep();
  cursor_ = heap_.regions.top();
  phase_ = Phase::Sweeping;
}

// It goes downwards, so that the lowest gaps are used first and the top of the heap can empty.
bool Cycle::sweepSome() {
  if (cursor_ == heap_.regions.bottom()) return false;
  for (int swept = 0; swept < kRegionsSweptInStep && cursor_ != heap_.regions.bottom();) {
    if (!heap_.regions.takeForSweep(cursor_ -= kRegionBytes)) continue;
    sweep(cursor_);
    swept++;
  }
  return true;
}

// It reads only the marks, and never a dead object, whose class may be gone.
void Cycle::sweep(char* start) {
  char* end = start + kRegionBytes;
  if (marks_->nextMarked(start, end) == end) return heap_.regions.release(start, 1);
  Region& region = heap_.regions.at(start);
  region.usedBytes = kRegionBytes;
  region.gapBytes = 0;
  region.isShared = marks_->skipOverhang(start) != start || marks_->skipOverhang(end) != end;
  for (char* gap = marks_->nextUnmarked(start, end); gap != end;) {
    char* live = marks_->nextMarked(gap, end);
    heap_.gaps.add({gap, live});
    gap = marks_->nextUnmarked(live, end);
  }
}

void Cycle::endIfMoved(const WorldStopped& world) {
  if (phase_ != Phase::Moving || batches.areLeft()) return;
  batches.dropAll(world);
  heap_.marks = nullptr;
  cursor_ = heap_.regions.top();
  phase_ = Phase::Ending;
}

// Giving all the pages back at once could take longer than a safepoint may wait.
bool Cycle::clearSomeMarks() {
  size_t left = (cursor_ - heap_.regions.bottom()) / kRegionBytes;
  if (left == 0) return false;
  size_t kept = (left - 1) / kRegionsUnmarkedInStep * kRegionsUnmarkedInStep;
  cursor_ = heap_.regions.bottom() + kept * kRegionBytes;
  heap_.spaces.markBits.discardFrom(marks_->blockOf(cursor_) * sizeof(uint64_t));
  return true;
}

void Cycle::cancel(const WorldStopped& world) {
  batches.dropAll(world);
  heap_.regions.setMarking(false);
  isTracing = false;
  heap_.marks = nullptr;
  clearing_.reset();
  marker_.reset();
  marks_.reset();
  doomedCode_.clear();
  phase_ = Phase::Idle;
}

void Cycle::finishSweep(const WorldStopped& /*world*/) {
  if (phase_ == Phase::ClearingAll) {
    while (step() == Need::MoreSteps) {
    }
    beginSweep();
  }
  while (phase_ == Phase::Sweeping && sweepSome()) {
  }
}

bool Cycle::isDying(Object* object, Weakness weakness) const {
  bool isCleared = phase_ == Phase::ClearingAll || (phase_ == Phase::ClearingWeak && weakness == Weakness::Weak);
  return isCleared && clearing_->isDead(object);
}

void Cycle::absorb(std::span<const RecordedStore> stores) {
  SlotBlock toLog;
  toLog.reserve(stores.size());
  for (const RecordedStore& store : stores) noteIfLower(store.slot, store.value, toLog);
  heap_.logs.add(toLog);
  if (!heap_.regions.isMarking()) return;
  std::vector<Object*> unmarked;
  for (const RecordedStore& store : stores) {
    if (clearing_->isDead(store.previous)) unmarked.push_back(store.previous);
  }
  if (!unmarked.empty()) marker_->enqueue(std::move(unmarked));
}

}  // namespace moka::gc
