#include "gc/concurrent/concurrent_marker.h"

#include "gc/concurrent/thread_roots.h"
#include "gc/object_slots.h"
#include "gc/reference_processor.h"
#include "runtime/base/patience.h"

namespace moka::gc {
namespace {

// A step takes about a tenth of a millisecond, if the objects lie in order, and up to three tenths if not.
constexpr size_t kObjectsInStep = 2048;
constexpr size_t kSlotsInStep = 16384;
constexpr size_t kObjectsInPacket = 1024;
constexpr size_t kSlotsOfRangeAtOnce = 1024;
constexpr unsigned kQueueLength = 16;

void moveInto(ObjectBlocks& blocks, std::vector<Object*>& objects) {
  if (!objects.empty()) blocks.push_back(std::move(objects));
}

}  // namespace

// One step of tracing. Like the marker of a full collection, it lets a popped object wait in a short queue until its
// header has arrived in the cache.
template <typename Encoding>
class ConcurrentMarker::Step {
  using Slot = typename Encoding::Slot;

 public:
  explicit Step(ConcurrentMarker& marker) : marker_(marker), marks_(*marker.heap_.marks) {}

  bool run() {
    if (!takeWork()) return false;
    Object* queue[kQueueLength];
    size_t taken = 0;
    size_t queued = 0;
    while (taken < kObjectsInStep && slotsRead_ < kSlotsInStep) {
      for (; !stack_.empty() && queued - taken < kQueueLength; stack_.pop_back())
        __builtin_prefetch(queue[queued++ % kQueueLength] = stack_.back());
      if (taken < queued) {
        scan(queue[taken++ % kQueueLength]);
      } else if (!takeWork()) {
        break;
      }
    }
    while (queued > taken) stack_.push_back(queue[--queued % kQueueLength]);
    handBack();
    return true;
  }

 private:
  bool takeWork() {
    std::unique_lock lock(marker_.mutex_);
    if (!marker_.packets_.empty()) {
      std::ranges::copy(marker_.packets_.back(), std::back_inserter(stack_));
      marker_.packets_.pop_back();
      return true;
    }
    if (marker_.ranges_.empty()) return false;
    std::span<char>& range = marker_.ranges_.back();
    auto* first = reinterpret_cast<Slot*>(range.data());
    size_t count = std::min(range.size() / sizeof(Slot), kSlotsOfRangeAtOnce);
    range = range.subspan(count * sizeof(Slot));
    if (range.empty()) marker_.ranges_.pop_back();
    lock.unlock();
    readRun(first, first + count);
    return true;
  }

  // A lone packet is split, so that another thread can take a part.
  void handBack() {
    marker_.heap_.logs.add(toLog_);
    marker_.markedBytes_ += markedBytes_;
    std::lock_guard lock(marker_.mutex_);
    size_t most = marker_.packets_.empty() ? std::min(kObjectsInPacket, (stack_.size() + 1) / 2) : kObjectsInPacket;
    for (std::span<Object*> rest = stack_; !rest.empty();) {
      size_t count = std::min(rest.size(), most);
      marker_.packets_.emplace_back(rest.data(), rest.data() + count);
      rest = rest.subspan(count);
    }
    moveInto(marker_.discovered.weak, weak_);
    moveInto(marker_.discovered.final, final_);
    moveInto(marker_.discovered.phantom, phantom_);
  }

  // Returns the slot's target if that is old and unmarked. Another thread may write the slot, so it is read once.
  [[gnu::always_inline]] Object* read(Slot* slot) {
    Slot bits = std::atomic_ref(*slot).load(std::memory_order_relaxed);
    Object* target = Encoding::load(&bits);
    Rank rank = rankOf(target);
    if (rank == kYoungRank) return nullptr;
    if (rank != kOldRank) noteIfLower(slot, target, toLog_);
    return marks_.isMarked(target) ? nullptr : target;
  }

  [[gnu::always_inline]] void readRun(Slot* first, Slot* end) {
    slotsRead_ += end - first;
    while (end != first) {
      if (Object* target = read(--end)) stack_.push_back(target);
    }
  }

  void scan(Object* object) {
    const Class* klass = object->klass();
    size_t bytes = objectSize(object, klass);
    if (!marks_.mark<true>(object, bytes)) return;
    markedBytes_ += bytes;
    slotsRead_ += bytes / kBlockBytes;  // For the words of the bitmap.
    forEachRun<Slot>(object, klass, [&](Slot* first, Slot* end) {
      if (static_cast<size_t>(end - first) <= kSlotsOfRangeAtOnce) return readRun(first, end);
      std::lock_guard lock(marker_.mutex_);
      marker_.ranges_.emplace_back(reinterpret_cast<char*>(first), reinterpret_cast<char*>(end));
    });
    if (klass->leadsToClasses && klass != lastTracedClass_ && marker_.classes.trace(object)) lastTracedClass_ = klass;
    if (klass->kind == ClassKind::Reference) [[unlikely]]
      scanReferent(object);
  }

  void scanReferent(Object* reference) {
    Object* referent = read(referentSlot<Slot>(reference));
    if (referent == nullptr) return;
    ReferenceKind kind = ReferenceProcessor::treatmentOf(reference, marker_.softIdleMillis_);
    if (kind == ReferenceKind::None || (kind == ReferenceKind::Final && !marker_.discoversFinal))
      return stack_.push_back(referent);
    if (kind == ReferenceKind::Weak)  // See heap::peekReferent().
      Encoding::store(reinterpret_cast<Slot*>(reference->address(offsets.Reference_discovered)), reference);
    (kind == ReferenceKind::Weak ? weak_ : kind == ReferenceKind::Final ? final_ : phantom_).push_back(reference);
  }

  ConcurrentMarker& marker_;
  MarkBitmap& marks_;
  std::vector<Object*> stack_;
  SlotBlock toLog_;
  std::vector<Object*> weak_;
  std::vector<Object*> final_;
  std::vector<Object*> phantom_;
  const Class* lastTracedClass_ = nullptr;
  size_t slotsRead_ = 0;
  size_t markedBytes_ = 0;
};

ConcurrentMarker::ConcurrentMarker(const WorldStopped& world, RegionHeap& heap, int64_t softIdleMillis)
    : classes(world), heap_(heap), softIdleMillis_(softIdleMillis) {
  for (Thread* thread : threads::all(world)) {
    thread->gc.scan.store(CollectorState::Scan::Due, std::memory_order_relaxed);
    if (thread->gc.isWatched) {
      unscanned_.push_back(thread);
    } else {
      ensureScanned(*thread);
    }
  }
}

// The threads come first, because one that wakes before its turn must scan its own roots.
bool ConcurrentMarker::step() {
  runningSteps_++;
  bool hasWorked = scanSomeThread() || traceSome() || scanSomeRoots();
  runningSteps_--;
  return hasWorked;
}

bool ConcurrentMarker::isIdle() {
  std::lock_guard lock(mutex_);
  return runningSteps_ == 0 && packets_.empty() && ranges_.empty() && unscanned_.empty() && hasScannedRoots_ &&
         !classes.hasNewRoots();
}

bool ConcurrentMarker::traceSome() {
  bool hasWorked = false;
  withEncoding([&]<typename Encoding>(Encoding) { hasWorked = Step<Encoding>(*this).run(); });
  return hasWorked;
}

bool ConcurrentMarker::scanSomeRoots() {
  if (classes.hasNewRoots()) {
    enqueueUnmarked(classes.takeNewRoots());
    return true;
  }
  if (hasScannedRoots_ || isScanningRoots_.exchange(true)) return false;
  std::vector<Object*> roots;
  VisitorOf visitor([&](Object** slot) {
    if (RootSet::strengthOf(slot) == Strength::Strong) roots.push_back(*slot);
  });
  hasScannedRoots_ = !RootSet::visitPart(rootPosition_, visitor);
  enqueueUnmarked(std::move(roots));
  isScanningRoots_ = false;
  return true;
}

bool ConcurrentMarker::scanSomeThread() {
  std::unique_lock lock(mutex_);
  if (unscanned_.empty()) return false;
  Thread* thread = unscanned_.back();
  unscanned_.pop_back();
  lock.unlock();
  ensureScanned(*thread);
  return true;
}

void ConcurrentMarker::ensureScanned(Thread& thread) {
  using Scan = CollectorState::Scan;
  if (Scan due = Scan::Due; !thread.gc.scan.compare_exchange_strong(due, Scan::Running)) {
    for (Patience patience; thread.gc.scan != Scan::Done;) patience.wait();
    return;
  }
  std::vector<Object*> roots;
  updateRootsOf(thread, [&](Object* root) { return roots.emplace_back(root); });
  classes.traceFramesOf(thread);
  thread.gc.scan = Scan::Done;
  enqueueUnmarked(std::move(roots));
}

void ConcurrentMarker::enqueueUnmarked(std::vector<Object*> roots) {
  std::erase_if(roots, [&](Object* root) { return rankOf(root) == kYoungRank || heap_.marks->isMarked(root); });
  enqueue(std::move(roots));
}

void ConcurrentMarker::enqueue(std::vector<Object*> objects) {
  std::lock_guard lock(mutex_);
  moveInto(packets_, objects);
}

std::vector<Object*> ConcurrentMarker::takeBlock(ObjectBlocks& blocks) {
  std::lock_guard lock(mutex_);
  if (blocks.empty()) return {};
  std::vector<Object*> block = std::move(blocks.back());
  blocks.pop_back();
  return block;
}

}  // namespace moka::gc
