#include "gc/generational_collector.h"

#include <algorithm>
#include <cstring>

#include "gc/compaction.h"
#include "gc/heap_verifier.h"
#include "gc/marking.h"
#include "gc/reference_processor.h"
#include "runtime/base/flags.h"
#include "runtime/object/events.h"
#include "runtime/thread/locking.h"
#include "runtime/thread/safepoint.h"

namespace moka::gc {
namespace {

constexpr uint64_t kStressFullInterval = 50;
constexpr size_t kStressSurvivorBytes = 4096;

// Fills the memory that a collection has freed in a space with a pattern, so that a stale pointer soon fails.
void poisonFreed(const Space& before, char* top) {
  if (top < before.top) std::memset(top, kPoison, before.top - top);
}

double shareOf(size_t part, size_t whole) {
  return static_cast<double>(part) / static_cast<double>(std::max<size_t>(whole, 1));
}

}  // namespace

GenerationalCollector::GenerationalCollector(CollectorDescription description, std::unique_ptr<OldSpace> old,
                                             std::unique_ptr<Workers> workers)
    : ManagedHeap(std::move(description), std::move(old), std::move(workers)), eden_(spaces_.eden, *old_) {}

bool GenerationalCollector::reserve() {
  if (!reserveSpaces(0, sizing_.maxEden(), sizing_.maxSurvivor())) return false;
  if (flags::AlwaysPreTouch) {
    touch(old_->bottom, sizing_.oldLimit());
    touch(spaces_.eden.bottom, sizing_.edenCeiling());
    for (const Space* space : {&spaces_.from, &spaces_.to}) touch(space->bottom, sizing_.survivorCeiling());
  }
  openEden(0);
  announceStart();
  return true;
}

void* GenerationalCollector::allocate(Thread& self, size_t bytes) {
  if (void* memory = tryAllocate(self, bytes)) return memory;
  // Inside a JNI critical region no object may move, so the old space is used instead of collecting.
  if (self.jni.criticalRegions > 0) return allocateWithin(self, bytes, sizing_.maxHeap());
  StopTheWorld world(self);
  if (void* memory = tryAllocate(self, bytes)) return memory;  // Another thread has just collected.
  void* memory = collectAndAllocate(world, self, bytes);
  heapWasFull_ = memory == nullptr;
  pending_references::announce();
  return memory;
}

void GenerationalCollector::retireTlab(Thread& thread) { eden_.retire(thread.tlab); }

// The new object's cards are marked dirty, because compiled code assumes that a new object is young and may omit the
// write barrier when it initialises one.
void* GenerationalCollector::allocateOld(Thread& self, size_t bytes, size_t maxExtent) {
  char* memory = old_->take(bytes, bytes, maxExtent).data();
  if (memory == nullptr) return nullptr;
  old_->recordObject(memory, bytes);
  heap::markCards(memory, bytes);
  self.tlab.retiredBytes += bytes;
  return memory;
}

void* GenerationalCollector::allocateWithin(Thread& self, size_t bytes, size_t heapLimit) {
  std::lock_guard lock(oldAllocationMutex_);
  return allocateOld(self, bytes, heapLimit - std::min(spaces_.from.extent() + sizing_.eden(), heapLimit));
}

void* GenerationalCollector::tryAllocate(Thread& self, size_t bytes) {
  if (!sizing_.isLarge(bytes)) return eden_.allocate(self.tlab, bytes);
  std::lock_guard lock(oldAllocationMutex_);
  if (old_->used() + bytes > sizing_.oldLimit() || (flags::StressGC != 0 && bytes >= flags::StressGC)) return nullptr;
  return allocateOld(self, bytes,
                     sizing_.maxHeap() - std::min(spaces_.from.extent() + sizing_.eden(), sizing_.maxHeap()));
}

// A young collection is skipped if its promotions are likely to fill the old space, since a full collection would
// follow at once.
bool GenerationalCollector::isYoungCollectionWorthwhile() const {
  auto expectedPromotion = static_cast<size_t>(promotedShare_ * static_cast<double>(spaces_.youngUsed()));
  return old_->used() + expectedPromotion <= sizing_.oldLimit();
}

void* GenerationalCollector::collectAndAllocate(const WorldStopped& world, Thread& self, size_t bytes) {
  uint64_t stressStep =
      flags::StressGC != 0 ? count(CollectionKind::Young).collections + count(CollectionKind::Full).collections + 1 : 1;
  size_t request = sizing_.isLarge(bytes) ? 0 : bytes;
  if (stressStep % (2 * kStressFullInterval) == 0) {
    runYoung(world, {std::min(kStressSurvivorBytes, sizing_.survivor()), sizing_.tenuringAge(), 0}, request);
  } else if (stressStep % kStressFullInterval != 0 && request != 0 && isYoungCollectionWorthwhile()) {
    runYoung(world, {sizing_.survivor(), sizing_.tenuringAge(), sizing_.promotionLimit()}, request);
    if (!spaces_.hasFailedPromotion && old_->used() <= sizing_.oldLimit()) {
      if (void* memory = eden_.allocate(self.tlab, bytes)) return memory;
    }
  }

  runFull(world, kAllocationFailure, softIdleMillis(), spaces_.hasFailedPromotion, request);
  if (void* memory = allocateAfterFull(self, bytes)) return memory;
  if (spaces_.used() + bytes <= sizing_.maxHeap()) {  // There is enough free memory, but it is fragmented.
    runFull(world, kAllocationFailure, softIdleMillis(), true, request);
    if (void* memory = allocateAfterFull(self, bytes)) return memory;
  }
  runFull(world, kAllocationFailure, ReferenceProcessor::kClearSoft, true, request);
  return allocateAfterFull(self, bytes);
}

void* GenerationalCollector::allocateAfterFull(Thread& self, size_t bytes) {
  if (void* memory = sizing_.isLarge(bytes) ? nullptr : eden_.allocate(self.tlab, bytes)) return memory;
  void* memory = allocateOld(self, bytes, sizing_.maxHeap());
  if (memory == nullptr) return nullptr;
  sizing_.afterFull(old_->used());
  openEden(0);
  return memory;
}

// Chooses the size of the empty eden, frees any pages that it no longer needs, and starts allocating in it.
void GenerationalCollector::openEden(size_t request) {
  char* formerEnd = spaces_.eden.bottom + sizing_.eden();
  sizing_.fitEden(old_->extent() + spaces_.from.extent(), request);
  discard(spaces_.eden.bottom + sizing_.eden(), formerEnd);
  size_t usable = sizing_.eden();
  if (flags::StressGC != 0) usable = std::min(usable, alignUp(std::max(flags::StressGC, request), Object::kAlignment));
  eden_.open(sizing_.eden(), usable);
}

void GenerationalCollector::collectFull(Thread& self, std::string_view cause, bool clearsSoft) {
  if (self.jni.criticalRegions > 0) return;
  StopTheWorld world(self);
  runFull(world, cause, clearsSoft ? ReferenceProcessor::kClearSoft : softIdleMillis(), false, 0);
  pending_references::announce();
}

// Runs `collect` with the steps that young and full collections share: retiring buffers and verifying.
void GenerationalCollector::collectAndCheck(const WorldStopped& world, CollectionKind kind, std::string_view cause,
                                            const std::function<void()>& collect) {
  std::string_view title = kind == CollectionKind::Full ? "Full" : "Young";
  pause(world, title, {.kind = kind, .cause = cause, .startNanos = log::uptimeNanos()},
        [&](CollectionReport& /*report*/) {
          for (Thread* thread : threads::all(world)) eden_.retireForCollection(thread->tlab);
          locking::deflateIdle(world);
          if (flags::VerifyHeap) verifyHeap(world, spaces_, "before a collection");
          const Space old = *old_, young[] = {spaces_.eden, spaces_.from, spaces_.to};

          collect();

          if (flags::StressGC != 0 && !spaces_.hasFailedPromotion) {
            poisonFreed(old, old_->top);
            for (const Space& space : young) poisonFreed(space, space.bottom);
          }
          if (flags::VerifyHeap) verifyHeap(world, spaces_, "after a collection");
        });
}

void GenerationalCollector::runYoung(const WorldStopped& world, const YoungPlan& plan, size_t request) {
  int64_t start = log::uptimeNanos();
  collectAndCheck(world, CollectionKind::Young, kAllocationFailure, [&] {
    size_t oldBefore = old_->used();
    size_t youngBefore = spaces_.youngUsed();
    BytesByAge ages = collectYoung(world, spaces_, *workers_, plan);
    promotedShare_ = shareOf(old_->used() - oldBefore, youngBefore);
    if (spaces_.hasFailedPromotion) return log_.note(log::Tag::GcPromotion, "Promotion failed");
    sizing_.chooseTenuringAge(ages);
    log_.ages(ages, sizing_);
    if (flags::BackgroundCompilation) {
      sizing_.afterYoung(log::uptimeNanos() - start, start - lastPauseEnd_);
    } else {  // -Xbatch is for runs that repeat. So each byte counts as a nanosecond, to copy or to allocate.
      size_t copied = old_->used() - oldBefore + spaces_.youngUsed();
      sizing_.afterYoung(static_cast<int64_t>(copied), static_cast<int64_t>(youngBefore));
    }
    openEden(request);
  });
}

void GenerationalCollector::runFull(const WorldStopped& world, std::string_view cause, int64_t softIdleMillis,
                                    bool mustCompact, size_t request) {
  events::fullCollectionDue.announce(world);
  collectAndCheck(world, CollectionKind::Full, cause, [&] {
    collectWholeHeap(world, softIdleMillis, mustCompact);
    liveBytes_ = old_->used();
    sizing_.afterFull(liveBytes_);
    openEden(request);
    old_->releaseBeyond(sizing_.oldLimit());
    for (const Space* space : {&spaces_.from, &spaces_.to}) {
      discard(space->bottom + alignUp(sizing_.survivor(), kHugePage), space->end);
    }
    logHistogram(world);
  });
}

void GenerationalCollector::collectWholeHeap(const WorldStopped& world, int64_t softIdleMillis, bool /*mustCompact*/) {
  MarkBitmap bitmap(spaces_);
  markPhase(world, bitmap, softIdleMillis);
  compactPhase(world, bitmap);
}

void GenerationalCollector::markPhase(const WorldStopped& world, MarkBitmap& bitmap, int64_t softIdleMillis) {
  log_.phase("Marking Phase", [&] { markLiveObjects(world, bitmap, *workers_, softIdleMillis); });
  size_t survivors = 0;
  for (const Space* space : {&spaces_.eden, &spaces_.from, &spaces_.to}) survivors += bitmap.markedBytesIn(*space);
  promotedShare_ = shareOf(survivors - std::min(survivors, sizing_.survivor()), spaces_.youngUsed());
}

void GenerationalCollector::compactPhase(const WorldStopped& world, const MarkBitmap& bitmap) {
  log_.phase("Compaction Phase", [&] { compact(world, spaces_, bitmap, *workers_); });
}

void GenerationalCollector::forEachObject(const WorldStopped& world, const std::function<void(Object*)>& visit) {
  for (Thread* thread : threads::all(world)) eden_.fillRest(thread->tlab);
  spaces_.forEachObject(visit);
}

HeapUsage GenerationalCollector::usage() {
  // Capped, because the JDK's MemoryUsage rejects a usage above the maximum, as an overdraft would give.
  size_t used = std::min(spaces_.used(), sizing_.maxHeap());
  size_t spanned = std::min(old_->extent() + sizing_.eden(), sizing_.maxHeap());
  return {flags::InitialHeapSize, used, std::max({used, spanned, sizing_.committed()}), sizing_.maxHeap()};
}

PoolUsages GenerationalCollector::pools() {
  return {usageOfPool(0, spaces_.eden.extent(), sizing_.eden(), sizing_.maxEden()),
          usageOfPool(1, spaces_.from.extent() + spaces_.to.extent(), sizing_.survivor(), sizing_.maxSurvivor()),
          usageOfPool(2, old_->used(), std::max(sizing_.oldLimit(), old_->extent()), sizing_.maxHeap())};
}

}  // namespace moka::gc
