// The serial collector: hands out memory, and decides when to collect which generation. The thread whose allocation
// fails does the collecting.
#include <algorithm>
#include <cstring>
#include <mutex>

#include "gc/class_histogram.h"
#include "gc/collectors.h"
#include "gc/compaction.h"
#include "gc/heap_sizing.h"
#include "gc/heap_verifier.h"
#include "gc/reference_processor.h"
#include "runtime/base/flags.h"
#include "runtime/base/log.h"
#include "runtime/object/heap_history.h"
#include "runtime/object/heap_reserve.h"
#include "runtime/object/well_known.h"
#include "runtime/thread/monitors.h"
#include "runtime/thread/safepoint.h"

namespace moka::gc {
namespace {

constexpr size_t kMinTlab = size_t{4} << 10;
constexpr size_t kMaxTlab = kMegabyte;
constexpr size_t kTlabsPerEden = 16;
constexpr size_t kTlabWasteShare = 32;  // A buffer is kept while more than one part in this many is free.
constexpr size_t kLargestHeap = size_t{1} << 44;
constexpr uint64_t kStressFullInterval = 50;
constexpr int kPoison = 0xbb;  // Neither a header nor an address.
constexpr std::string_view kAllocationFailure = "Allocation Failure";

class SerialCollector final : public Collector, public HeapReserve {
 public:
  SerialCollector() : sizing_(flags::InitialHeapSize, flags::MaxHeapSize, flags::NewSize) {}

  bool reserve() {
    if (!spaces_.reserve(sizing_.maxHeap() + HeapReserve::kBytes, sizing_.maxEden(), sizing_.maxSurvivor(),
                         flags::UseCompressedOops))
      return false;
    flags::UseCompressedOops = heap::geometry.compressed;
    heapReserve = this;
    openEden(0);
    log::info(log::Tag::Gc, "Using Serial");
    return true;
  }

  void* allocate(Thread& self, size_t bytes) override {
    if (bytes > sizing_.maxHeap()) return nullptr;
    if (void* memory = tryAllocate(self, bytes)) return memory;
    StopTheWorld stopped(self);
    if (void* memory = tryAllocate(self, bytes)) return memory;  // Another thread has just collected.
    void* memory = collectAndAllocate(self, bytes);
    pending_references::announce();
    return memory;
  }

  char* allocateOverdue(Thread& self, size_t bytes) override {
    if (void* memory = allocate(self, bytes)) return static_cast<char*>(memory);
    std::lock_guard lock(oldMutex_);
    if (spaces_.old.used() + spaces_.from.used() + sizing_.eden() + bytes > sizing_.maxHeap() + HeapReserve::kBytes) {
      fatal("the heap is full, and has no room for the objects of deoptimised frames");
    }
    return static_cast<char*>(allocateOld(self, bytes));
  }

  void retireTlab(Thread& thread) override {
    Tlab& tlab = thread.tlab;
    tlab.retiredBytes = tlab.allocatedBytes();
    tlab.start = tlab.top = tlab.end = nullptr;
  }

  void collectFull(Thread& self, std::string_view cause, bool clearsSoft) override {
    StopTheWorld stopped(self);
    runFull(cause, clearsSoft ? ReferenceProcessor::kClearSoft : softIdleMillis());
    openEden(0);
    pending_references::announce();
  }

  std::vector<Object*> instancesOf(Thread& self, Class* klass) override {
    collectFull(self, "Heap Inspection Initiated GC", false);
    std::vector<Object*> found;
    for (char* next = spaces_.old.bottom; next < spaces_.old.top;) {
      auto* object = reinterpret_cast<Object*>(next);
      if (object->klass()->isSubtypeOf(klass)) found.push_back(object);
      next += objectSize(object, object->klass());
    }
    return found;
  }

  std::string classHistogram(Thread& self) override {
    StopTheWorld stopped(self);
    ClassHistogram histogram;
    for (Object* object : instancesOf(self, classes.Object)) histogram.add(object);
    return histogram.text();
  }

  std::string_view poolName(HeapPool pool) const override { return heap_history::kPoolNames[pool]; }
  int32_t threadCount() const override { return 1; }

  void logAtExit() override {
    log::info(log::Tag::GcExit, "Heap total {}K, used {}K", usage().committed >> 10, usage().used >> 10);
  }

  HeapUsage usage() override {
    size_t used = spaces_.used();
    return {flags::InitialHeapSize, used, std::max(used, sizing_.committed()), sizing_.maxHeap()};
  }

  PoolUsages pools() override {
    auto pool = [](size_t used, size_t size, size_t max) {
      size_t committed = std::max(used, size);
      return HeapUsage{0, used, committed, std::max(committed, max)};
    };
    return {pool(spaces_.eden.used(), sizing_.eden(), sizing_.maxEden()),
            pool(spaces_.from.used(), sizing_.survivor(), sizing_.maxSurvivor()),
            pool(spaces_.old.used(), sizing_.oldLimit(), sizing_.maxHeap())};
  }

  std::vector<CollectionCount> counts() override { return {young_, full_}; }

 private:
  // At least `least` and at most `most` bytes. Empty if eden is full.
  std::span<char> takeFromEden(size_t least, size_t most) {
    std::atomic_ref top(spaces_.eden.top);
    for (char* start = top.load(); start + least <= edenLimit_;) {
      char* end = std::min(start + most, edenLimit_);
      if (top.compare_exchange_weak(start, end)) return {start, end};
    }
    return {};
  }

  void* allocateYoung(Thread& self, size_t bytes) {
    Tlab& tlab = self.tlab;
    size_t left = tlab.end - tlab.top;
    if (bytes <= left) return std::exchange(tlab.top, tlab.top + bytes);
    if (!flags::UseTLAB || left > tlab.nextSize / kTlabWasteShare) {
      char* memory = takeFromEden(bytes, bytes).data();
      if (memory != nullptr) tlab.retiredBytes += bytes;
      return memory;
    }
    size_t largest = std::clamp(alignUp(sizing_.eden() / kTlabsPerEden, kMinTlab), kMinTlab, kMaxTlab);
    tlab.nextSize = std::clamp(2 * tlab.nextSize, kMinTlab, largest);
    std::span<char> buffer = takeFromEden(bytes, bytes + tlab.nextSize);
    if (buffer.empty()) return nullptr;
    retireTlab(self);
    tlab.start = buffer.data();
    tlab.top = tlab.start + bytes;
    tlab.end = tlab.start + buffer.size();
    return tlab.start;
  }

  // Its cards start dirty, because compiled code takes a new object to be young and may omit the marks.
  void* allocateOld(Thread& self, size_t bytes) {
    char* memory = spaces_.old.allocate(bytes);
    heap::markCards(memory, bytes);
    self.tlab.retiredBytes += bytes;
    return memory;
  }

  void* tryAllocate(Thread& self, size_t bytes) {
    if (!sizing_.isLarge(bytes)) return allocateYoung(self, bytes);
    std::lock_guard lock(oldMutex_);
    size_t oldBytes = spaces_.old.used() + bytes;
    bool fits = oldBytes <= sizing_.oldLimit() && oldBytes + spaces_.from.used() + sizing_.eden() <= sizing_.maxHeap();
    return fits && (flags::StressGC == 0 || bytes < flags::StressGC) ? allocateOld(self, bytes) : nullptr;
  }

  void* collectAndAllocate(Thread& self, size_t bytes) {
    bool stressWantsFull = flags::StressGC != 0 && (collectionCount() + 1) % kStressFullInterval == 0;
    if (!sizing_.isLarge(bytes) && !stressWantsFull) {
      runYoung();
      openEden(bytes);
      if (spaces_.old.used() <= sizing_.oldLimit()) {
        if (void* memory = allocateYoung(self, bytes)) return memory;
      }
    }
    runFull(kAllocationFailure, softIdleMillis());
    if (!hasRoomFor(bytes)) runFull(kAllocationFailure, ReferenceProcessor::kClearSoft);
    openEden(sizing_.isLarge(bytes) ? 0 : bytes);
    if (!hasRoomFor(bytes)) return nullptr;
    if (void* memory = sizing_.isLarge(bytes) ? nullptr : allocateYoung(self, bytes)) return memory;

    void* memory = allocateOld(self, bytes);
    sizing_.afterFull(spaces_.old.used());
    openEden(0);
    return memory;
  }

  bool hasRoomFor(size_t bytes) const { return spaces_.used() + bytes <= sizing_.maxHeap(); }
  uint64_t collectionCount() const { return young_.collections + full_.collections; }

  int64_t softIdleMillis() const {
    size_t freeMegabytes = (sizing_.maxHeap() - liveAfterFull_) / kMegabyte;
    int64_t millis = 0;
    return __builtin_mul_overflow(freeMegabytes, flags::SoftRefLRUPolicyMSPerMB, &millis) ? INT64_MAX : millis;
  }

  // Eden is empty.
  void openEden(size_t request) {
    char* oldEnd = spaces_.eden.bottom + sizing_.eden();
    sizing_.fitEden(spaces_.used(), request);
    discard(spaces_.eden.bottom + sizing_.eden(), oldEnd);
    size_t bytes = sizing_.eden();
    if (flags::StressGC != 0) bytes = std::min(bytes, alignUp(std::max(flags::StressGC, request), Object::kAlignment));
    edenLimit_ = spaces_.eden.bottom + bytes;
  }

  void runYoung() {
    BytesByAge ages;
    int64_t mutatorNanos = log::uptimeNanos() - lastPauseEnd_;
    int64_t pauseNanos = pause(young_, "Young", kAllocationFailure,
                               [&] { ages = collectYoung(spaces_, sizing_.survivor(), sizing_.tenuringAge()); });
    sizing_.afterYoung(ages, pauseNanos, mutatorNanos);
  }

  void runFull(std::string_view cause, int64_t softIdleMillis) {
    char* oldTop = spaces_.old.top;
    pause(full_, "Full", cause, [&] {
      MarkBitmap bitmap(spaces_);
      markLiveObjects(spaces_, bitmap, softIdleMillis);
      compact(spaces_, bitmap);
      liveAfterFull_ = spaces_.old.used();
      sizing_.afterFull(liveAfterFull_);
    });
    discard(std::max(spaces_.old.top, spaces_.old.bottom + sizing_.oldLimit()), oldTop);
  }

  // All that surrounds either kind of collection. Returns how long it took.
  template <typename Collect>
  int64_t pause(CollectionCount& count, std::string_view kind, std::string_view cause, Collect collect) {
    int64_t start = log::uptimeNanos();
    for (Thread* thread : threads::all()) {
      retireTlab(*thread);
      thread->tlab.nextSize /= 2 * Object::kAlignment;
      thread->tlab.nextSize *= Object::kAlignment;
    }
    monitors::deflateIdle();
    if (flags::VerifyHeap) verifyHeap(spaces_, "before a collection");
    const Space old = spaces_.old, eden = spaces_.eden, from = spaces_.from;
    size_t usedBefore = spaces_.used();
    PoolUsages before = pools();

    collect();

    if (flags::StressGC != 0) {
      for (const Space& freed : {eden, from}) std::memset(freed.bottom, kPoison, freed.used());
      if (spaces_.old.top < old.top) std::memset(spaces_.old.top, kPoison, old.top - spaces_.old.top);
    }
    if (flags::VerifyHeap) verifyHeap(spaces_, "after a collection");
    ReferenceProcessor::advanceSoftClock();

    lastPauseEnd_ = log::uptimeNanos();
    int64_t nanos = lastPauseEnd_ - start;
    heap_history::record({&count == &full_, count.collections + 1, cause, start, lastPauseEnd_, before, pools()});
    log::info(log::Tag::Gc, "GC({}) Pause {} ({}) {}M->{}M({}M) {:.3f}ms", collectionCount(), kind, cause,
              usedBefore / kMegabyte, spaces_.used() / kMegabyte, usage().committed / kMegabyte,
              static_cast<double>(nanos) / 1e6);
    count.collections++;
    count.nanoseconds += nanos;
    return nanos;
  }

  HeapSizing sizing_;
  Spaces spaces_;
  char* edenLimit_ = nullptr;
  std::mutex oldMutex_;
  size_t liveAfterFull_ = 0;
  int64_t lastPauseEnd_ = 0;
  CollectionCount young_{"Copy", 0, 0};
  CollectionCount full_{"MarkSweepCompact", 0, 0};
};

}  // namespace

Collector* newCollector(std::string& failure) {
  auto* serial = new SerialCollector;
  if (flags::MaxHeapSize <= kLargestHeap && serial->reserve()) return serial;
  delete serial;
  failure = fmt::format("Could not reserve enough space for {}KB object heap", flags::MaxHeapSize >> 10);
  return nullptr;
}

}  // namespace moka::gc
