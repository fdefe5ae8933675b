// One worker of an evacuation. It copies depth first, and races with the others for an object, as the worker in
// young_collection.cpp does. A large or pinned object stays where it is, with mark::kPromotionFailed in its header.
#pragma once

#include "gc/concurrent/evacuation.h"
#include "gc/concurrent/thread_roots.h"
#include "gc/copying.h"
#include "gc/object_slots.h"
#include "gc/reference_processor.h"
#include "runtime/base/log.h"

namespace moka::gc {

// What the workers of one evacuation have in common.
struct SharedEvacuation {
  bool isGivenUp() const { return outcome.load(std::memory_order_relaxed) != EvacuationResult::Outcome::Done; }

  const WorldStopped& world;
  RegionHeap& heap;
  Workers& workers;
  const EvacuationPlan& plan;
  Claims parts{};
  std::atomic<size_t> survivorRegions = 0;
  std::atomic<EvacuationResult::Outcome> outcome = EvacuationResult::Outcome::Done;
};

template <typename Encoding, bool kIsShared>
class alignas(kCacheLine) RegionEvacuator final : public Tracer {
  using Slot = typename Encoding::Slot;

 public:
  RegionEvacuator(SharedEvacuation& shared, int worker, EvacuationNotes& notes)
      : notes(notes),
        shared_(shared),
        tenuringAge_(shared.plan.tenuringAge),
        worker_(worker),
        stack_(shared.workers.stack(worker)) {}

  // The root sets come first, since they must be visited even if the evacuation is given up.
  void work() {
    const EvacuationPlan& plan = shared_.plan;
    shared_.parts.forEachClaimed(1 + plan.threads.size() + plan.slots.size(), [&](size_t part) {
      if (part == 0) {
        VisitorOf visitor([this](Object** slot) { updateRoot(slot); });
        RootSet::visitAll(shared_.world, Strength::Strong, true, visitor);
      } else if (isOverdue()) {
        return;
      } else if (part <= plan.threads.size()) {
        visitedThreads.push_back(plan.threads[part - 1]);
        updateRootsOf(*visitedThreads.back(), [this](Object* root) { return keepAlive(root); });
      } else {
        updateLogged(plan.slots[part - 1 - plan.threads.size()]);
      }
    });
    while (size_t stolen = shared_.workers.steal(worker_)) drain(stack_ + stolen);
  }

  void retireBuffers() {
    for (Buffer* buffer : {&survivors_, &smallPromoted_, &largerPromoted_}) retire(*buffer);
  }

  size_t steps() const { return steps_; }

  Object* survivorOf(Object* object) override {
    if (!isMoving(object)) return object;
    uint64_t header = headerOf(object).load(std::memory_order_relaxed);
    return hasFinalAddress(header) ? finalAddress(object, header) : nullptr;
  }

  EvacuationNotes& notes;
  BytesByAge ages{};
  std::vector<YoungRun> survivorRuns;
  std::vector<Thread*> visitedThreads;
  std::vector<Object**> weakRoots;  // From the logs.
  ReferenceProcessor references{ReferenceProcessor::kKeepSoft};

 private:
  // Objects up to this size have a buffer of their own, so that larger ones do not scatter them.
  static constexpr size_t kSmallBytes = 256;
  static constexpr size_t kStepsPerLook = 512;  // At the clock.
  static constexpr size_t kBytesPerStep = 128;

  struct Target : Buffer {
    char* start = nullptr;
  };

  Object* keepAlive(Object* object) override {
    if (!isMoving(object) || shared_.isGivenUp()) return object;
    WorkItem* top = stack_;
    object = evacuate(object, top);
    drain(top);
    return object;
  }

  bool isOverdue() {
    nextLook_ = steps_ + kStepsPerLook;
    if (!shared_.isGivenUp() && (steps_ > shared_.plan.mostSteps || log::uptimeNanos() > shared_.plan.deadlineNanos))
      shared_.outcome = EvacuationResult::Outcome::PastDeadline;
    return shared_.isGivenUp();
  }

  void updateRoot(Object** slot) {
    if (isMoving(*slot)) {
      notes.changedRoots.push_back(slot);
      *slot = keepAlive(*slot);
    }
    noteRoot(slot, *slot, notes.toLog);
  }

  // The slots are fetched together, and then their targets, so that the cache misses overlap. A slot inside a moving
  // region is left to the copy of its object.
  void updateLogged(const SlotBlock& block) {
    constexpr size_t kSlotsAtOnce = 32;
    for (size_t first = 0; first < block.size() && !shared_.isGivenUp(); first += kSlotsAtOnce) {
      std::span<const LoggedSlot> rest = std::span(block).subspan(first);
      for (size_t i = kSlotsAtOnce; i < std::min(rest.size(), 2 * kSlotsAtOnce); i++)
        __builtin_prefetch(rest[i].address<Slot>(), 1);
      WorkItem* top = stack_;
      std::span<const LoggedSlot> some = rest.first(std::min(rest.size(), kSlotsAtOnce));
      for (LoggedSlot logged : some) {
        Slot* slot = logged.address<Slot>();
        if (!logged.isRoot() && !isMoving(slot) && isMoving(Encoding::load(slot))) push(slot, top);
      }
      std::reverse(stack_, top);
      drain(top);
      for (LoggedSlot logged : some) {
        if (logged.isRoot()) updateLoggedRoot(logged.address<Object*>());
      }
    }
  }

  // A slot may be logged twice, and so two workers may get it. They come to the same result.
  void updateLoggedRoot(Object** slot) {
    Object* target = *slot;
    if (!isMoving(target)) return;
    if (RootSet::strengthOf(slot) == Strength::Weak) return weakRoots.push_back(slot);
    notes.changedRoots.push_back(slot);
    *slot = keepAlive(target);
  }

  void retire(Buffer& buffer) {
    std::span<char> used(std::exchange(static_cast<Target&>(buffer).start, nullptr), buffer.top);
    std::span<char> rest = buffer.release();
    if (&buffer != &survivors_) {
      if (!used.empty()) notes.promoted.push_back(used);
      shared_.heap.gaps.add(rest);
    } else if (!used.empty()) {
      survivorRuns.push_back(used);
    } else if (!rest.empty()) {
      shared_.heap.regions.release(rest.data(), 1);
    }
  }

  static Target* refill(Target& buffer, std::span<char> memory) {
    buffer.start = memory.data();
    return buffer.refill(memory) ? &buffer : nullptr;
  }

  // The slow path of evacuate(): returns a buffer with room for the object, or null if there is none.
  [[gnu::noinline]] Target* findRoom(size_t bytes, bool staysYoung) {
    RegionHeap& heap = shared_.heap;
    if (staysYoung && bytes <= kLargestCopiedBytes / 4) {  // A larger one could waste much of a region.
      retire(survivors_);
      bool isAllowed = shared_.survivorRegions++ < regionsFor(shared_.plan.survivorCapacity);
      if (char* region = isAllowed ? heap.regions.take(1, heap.maxRegions) : nullptr)
        return refill(survivors_, {region, kRegionBytes});
      tenuringAge_ = 0;
    }
    Target& buffer = bytes <= kSmallBytes ? smallPromoted_ : largerPromoted_;
    if (bytes <= buffer.room()) return &buffer;
    retire(buffer);
    return refill(buffer, heap.gaps.take(bytes, heap.maxRegions));
  }

  [[gnu::always_inline]] void push(Slot* slot, WorkItem*& top) {
    Object* target = Encoding::load(slot);
    if (isMoving(target)) {
      __builtin_prefetch(target, 1);
      *top++ = reinterpret_cast<WorkItem>(slot);
    } else {
      noteIfLower(slot, target, notes.toLog);
    }
  }

  // A large object with references becomes old at once, so that its slots are logged and never scanned again.
  [[gnu::noinline]] void leaveInPlace(Object* object, size_t bytes, WorkItem*& top) {
    if ((object->mark.fetch_or(mark::kPromotionFailed) & mark::kPromotionFailed) != 0) return;
    notes.staying.push_back(object);
    if (object->klass()->kind == ClassKind::PrimitiveArray) return;
    for (size_t offset = 0; offset < bytes; offset += kRegionBytes)
      heap::ranksAt(object->address(0) + offset).asHolder = kOldRank;
    pushStrongSlots<Slot>(object, object->klass(), top, [&](Slot* slot) { push(slot, top); });
    if (object->klass()->kind == ClassKind::Reference) push(referentSlot<Slot>(object), top);
  }

  // Copies the object unless that has been done, and returns its new address. The worker that decides that address also
  // pushes the object's slots.
  [[gnu::always_inline]] Object* evacuate(Object* object, WorkItem*& top) {
    uint64_t header = headerOf(object).load(std::memory_order_relaxed);
    if (hasFinalAddress(header)) return finalAddress(object, header);
    const auto* klass = reinterpret_cast<const Class*>(header >> 32);
    size_t bytes = objectSize(object, klass);
    uint32_t age = header >> mark::kAgeShift & mark::kMaxAge;
    bool staysYoung = age < tenuringAge_ && heap::ranksAt(object).asValue == kMovingYoung;
    Target* buffer = staysYoung ? &survivors_ : bytes <= kSmallBytes ? &smallPromoted_ : &largerPromoted_;
    if (bytes > buffer->room()) [[unlikely]] {
      if (bytes > kLargestCopiedBytes) {
        WorkItem* newTop = top;  // A copy, so that `top` can stay in a register.
        leaveInPlace(object, bytes, newTop);
        top = newTop;
        return object;
      }
      buffer = findRoom(bytes, staysYoung);
      if (buffer == nullptr) {
        shared_.outcome = EvacuationResult::Outcome::NoRoom;
        nextLook_ = 0;
        return object;
      }
    }

    char* target = buffer->top;
    uint64_t forwarded = reinterpret_cast<uintptr_t>(target) + mark::kForwarded;
    if (kIsShared && !headerOf(object).compare_exchange_strong(header, forwarded, std::memory_order_relaxed))
      return finalAddress(object, header);
    buffer->top = target + bytes;
    notes.originals.push_back(object);
    steps_ += 1 + bytes / kBytesPerStep;
    if (buffer == &survivors_) {
      uint32_t step = age < mark::kMaxAge ? 1 : 0;
      header += step << mark::kAgeShift;
      ages[age + step] += bytes;
    }
    copyObject(target, object->address(0), bytes);
    if (!kIsShared) headerOf(object).store(forwarded, std::memory_order_relaxed);
    __builtin_prefetch(target + 256, 1);
    object = reinterpret_cast<Object*>(target);
    object->at<uint64_t>(0) = header;

    pushStrongSlots<Slot>(
        object, klass, top, [&](Slot * slot) __attribute__((always_inline)) { push(slot, top); });
    if (klass->kind == ClassKind::Reference) [[unlikely]] {
      Slot* referent = referentSlot<Slot>(object);
      if (!isMoving(Encoding::load(referent)) || !references.discover(object)) push(referent, top);
    }
    return object;
  }

  // Once the evacuation is given up, this drops the rest of the stack.
  void drain(WorkItem* top) {
    for (WorkItem* bottom = stack_;;) {
      if (steps_ >= nextLook_) [[unlikely]] {
        if (isOverdue()) return;
        if (kIsShared) bottom = shared_.workers.share(worker_, bottom, top);
      }
      if (top == bottom) return;
      WorkItem item = *--top;
      if ((item & kSliceTag) != 0) [[unlikely]] {
        steps_ += kSliceSlots / 8;
        pushSlice<Slot>(
            item, [&](Slot * slot) __attribute__((always_inline)) { push(slot, top); });
        continue;
      }
      steps_++;
      auto* slot = reinterpret_cast<Slot*>(item);
      Object* object = Encoding::load(slot);
      if (!isMoving(object)) continue;  // The slot was logged twice.
      object = evacuate(object, top);
      Encoding::store(slot, object);
      if (rankOf(slot) == kYoungRank) continue;
      notes.changedSlots.push_back(slot);
      noteIfLower(slot, object, notes.toLog);
    }
  }

  SharedEvacuation& shared_;
  uint32_t tenuringAge_;  // Zero once the survivors have their share.
  const int worker_;
  WorkItem* const stack_;
  size_t steps_ = 0;  // A rough measure of the work done.
  size_t nextLook_ = 0;
  Target survivors_;
  Target smallPromoted_;
  Target largerPromoted_;
};

}  // namespace moka::gc
