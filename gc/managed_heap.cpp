#include "gc/managed_heap.h"

#include <algorithm>

#include "gc/class_histogram.h"
#include "gc/reference_processor.h"
#include "runtime/base/counters.h"
#include "runtime/base/flags.h"
#include "runtime/heap/allocation_sampling.h"
#include "runtime/object/events.h"
#include "runtime/thread/safepoint.h"

namespace moka::gc {
namespace {

constexpr size_t kLargestHeap = size_t{1} << 44;
constexpr size_t kLeastRoomBesideHeap = 192 * kMegabyte;  // For the JDK's image, metadata and the first threads.
constexpr std::string_view kHeapInspection = "Heap Inspection Initiated GC";

}  // namespace

ManagedHeap::ManagedHeap(CollectorDescription description, std::unique_ptr<OldSpace> old,
                         std::unique_ptr<Workers> workers)
    : description_(std::move(description)),
      old_(std::move(old)),
      workers_(std::move(workers)),
      spaces_(*old_),
      log_(description_),
      initialPools_(description_.pools.size()) {
  MOKA_CHECK(initialPools_.size() <= kMostHeapPools);
  allocation_sampling::fillHiddenPart = [this](std::span<char> memory) { old_->writeFiller(memory); };
}

bool ManagedHeap::reserveSpaces(size_t extraOld, size_t eden, size_t survivor) {
  size_t oldBytes = sizing_.maxHeap() + static_cast<size_t>(Overdraft::ObjectStacks) + extraOld;
  return sizing_.maxHeap() <= kLargestHeap && spaces_.reserve(oldBytes, eden, survivor, flags::UseCompressedOops) &&
         workers_->reserveStacks(spaces_.reservedBytes()) &&
         Reservation().reserve(flags::ReservedCodeCacheSize + kLeastRoomBesideHeap);
}

void ManagedHeap::announceStart() {
  if (flags::MaxNewSize == 0) flags::MaxNewSize = sizing_.maxYoung();
  flags::UseCompressedOops = heap::geometry.compressed;
  heapReserve = this;
  initialPools_ = pools();
  log_.start(workers_->count());
}

char* ManagedHeap::allocateOverdrawing(Thread& self, size_t bytes, Overdraft overdraft, WhenSpent whenSpent) {
  void* memory = tryAllocate(self, bytes);
  if (memory == nullptr && heapWasFull_) {
    memory = overdraw(self, bytes, overdraft);
    if (whenSpent == WhenSpent::Refuse) return static_cast<char*>(memory);
  }
  if (memory == nullptr) memory = allocate(self, bytes);
  if (memory == nullptr) memory = overdraw(self, bytes, overdraft);
  return static_cast<char*>(memory);
}

// Allocates past the heap's limit, by as much as `overdraft` allows. Memory taken for object stacks is counted
// separately, so that it does not use up the other allowances. That count needs no lock, since object stacks are moved
// only while the world is stopped.
void* ManagedHeap::overdraw(Thread& self, size_t bytes, Overdraft overdraft) {
  bool isForStacks = overdraft == Overdraft::ObjectStacks;
  size_t allowance = static_cast<size_t>(overdraft) + (isForStacks ? 0 : overdrawnByStacks_);
  void* memory = allocateWithin(self, bytes, sizing_.maxHeap() + allowance);
  if (isForStacks && isOverdrawn()) overdrawnByStacks_ += bytes;
  return memory;
}

void ManagedHeap::pause(const WorldStopped& world, std::string_view title, CollectionReport report,
                        const std::function<void(CollectionReport&)>& collect) {
  CollectionCount& count = counts_[static_cast<int>(report.kind)];
  report.number = count.collections + 1;
  report.hasCollectedOld = report.kind == CollectionKind::Full;
  if (report.kind != CollectionKind::Cycle) heapWasFull_ = false;
  events::collectionBegins.announce(world);
  log_.beginPause(title, report);
  counters::collectionCause.set(report.cause);
  report.before = pools();

  collect(report);

  if (!isOverdrawn()) overdrawnByStacks_ = 0;
  ReferenceProcessor::advanceSoftClock();
  report.after = pools();
  report.endNanos = lastPauseEnd_ = log::uptimeNanos();
  count.collections++;
  count.nanoseconds += report.endNanos - report.startNanos;
  log_.endPause(title, report, usage().committed);
  counters::lastCollectionCause.set(report.cause);
  counters::collectionCause.set(counters::kNoCollection);
  heap_history::record(world, report);
}

int64_t ManagedHeap::softIdleMillis() const {
  size_t freeMegabytes = (sizing_.maxHeap() - std::min(liveBytes_, sizing_.maxHeap())) / kMegabyte;
  int64_t millis = 0;
  return __builtin_mul_overflow(freeMegabytes, flags::SoftRefLRUPolicyMSPerMB, &millis) ? INT64_MAX : millis;
}

HeapUsage ManagedHeap::usageOfPool(size_t index, size_t used, size_t size, size_t max) const {
  size_t committed = std::max(used, size);
  return {initialPools_[index].committed, used, committed, std::max(committed, max)};
}

std::vector<Object*> ManagedHeap::instancesOf(Thread& self, const WorldStopped& world, Class* klass) {
  collectFull(self, kHeapInspection);
  std::vector<Object*> found;
  forEachObject(world, [&](Object* object) {
    if (object->klass()->isSubtypeOf(klass)) found.push_back(object);
  });
  return found;
}

std::string ManagedHeap::classHistogram(Thread& self, bool liveOnly) {
  StopTheWorld world(self);
  if (liveOnly) collectFull(self, kHeapInspection);
  return histogram(world);
}

void ManagedHeap::logHistogram(const WorldStopped& world) {
  if (log::enabled(log::Tag::GcHistogram)) log_.histogram(histogram(world));
}

std::string ManagedHeap::histogram(const WorldStopped& world) {
  ClassHistogram histogram;
  forEachObject(world, [&](Object* object) { histogram.add(object); });
  return histogram.text();
}

}  // namespace moka::gc
