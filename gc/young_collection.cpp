// Copying is depth first, which places an object next to its first child. The work stack holds the slots whose targets
// have yet to be evacuated.
//
// Workers race for an object with a compare-and-swap of its header, and the winner copies it afterwards. The swap can
// be relaxed, because a loser uses only the new address and never reads the copy. The copy's slots are pushed after it
// is written, and reach another worker only through the lock in Workers::share().
#include "gc/young_collection.h"

#include <cstring>
#include <deque>

#include "gc/copying.h"
#include "gc/object_slots.h"
#include "gc/reference_processor.h"

namespace moka::gc {
namespace {

constexpr size_t kBufferBytes = size_t{64} << 10;
constexpr size_t kMaxBufferWaste = 512;
constexpr size_t kSurvivorBuffersPerWorker = 16;
constexpr std::ptrdiff_t kCardsPerStripe = 1024;
constexpr size_t kCardsPerBatch = 16;

uint8_t* nextDirtyCard(uint8_t* card, uint8_t* end) {
  void* found = std::memchr(card, heap::kDirtyCard, end - card);
  return found != nullptr ? static_cast<uint8_t*>(found) : end;
}

// What the workers of one collection have in common.
struct Evacuation {
  const WorldStopped& world;
  Spaces& spaces;
  Workers& workers;
  const YoungPlan plan;
  char* const oldTop = spaces.old.top;  // Before any promotion.
  Claims stripes{};
  Claims roots{};
  std::atomic<bool> hasFailed = false;
};

template <typename Encoding, bool kIsShared>
class alignas(kCacheLine) Evacuator final : public Tracer {
  using Slot = typename Encoding::Slot;

 public:
  Evacuator(Evacuation& evacuation, int worker)
      : evacuation_(evacuation),
        old_(evacuation.spaces.old),
        youngStart_(old_.end),
        evacuatedStart_(std::min(evacuation.spaces.eden.bottom, evacuation.spaces.from.bottom)),
        evacuatedBytes_(std::max(evacuation.spaces.eden.end, evacuation.spaces.from.end) - evacuatedStart_),
        tenuringAge_(evacuation.plan.tenuringAge),
        worker_(worker),
        stack_(evacuation.workers.stack(worker)) {}

  // Cleans the old space's last, partly filled card and pushes its slots. This must happen before any worker starts,
  // because promotion continues in that card and may dirty it again.
  void takeLastCard() {
    uint8_t* last = cardOf(evacuation_.oldTop);
    if (startOfCard(last) == evacuation_.oldTop || *last != heap::kDirtyCard) return;
    *last = kCleanCard;
    pushed_ = pushOldSlots(startOfCard(last), evacuation_.oldTop, stack_) - stack_;
  }

  void work() {
    drain(stack_ + std::exchange(pushed_, 0));
    scanCardStripes();
    updateRoots(evacuation_.world, Strength::Strong, Extent::Young, evacuation_.roots,
                [this](Object* root) { return keepAlive(root); });
    while (size_t stolen = evacuation_.workers.steal(worker_)) drain(stack_ + stolen);
  }

  void retireBuffers() {
    for (Buffer* buffer : {&survivors_, &oneObject_, &promoted_}) retire(*buffer);
  }

  BytesByAge ages{};
  ReferenceProcessor references{ReferenceProcessor::kKeepSoft};

 private:
  // Whether the object lies in eden or in the survivor space that is being emptied.
  bool isInCollectedSpace(const Object* object) const {
    return reinterpret_cast<uintptr_t>(object) - reinterpret_cast<uintptr_t>(evacuatedStart_) < evacuatedBytes_;
  }
  bool isYoung(const void* address) const { return address >= youngStart_; }

  Object* survivorOf(Object* object) override {
    if (!isInCollectedSpace(object)) return object;
    uint64_t header = headerOf(object).load(std::memory_order_relaxed);
    return hasFinalAddress(header) ? finalAddress(object, header) : nullptr;
  }

  Object* keepAlive(Object* object) override {
    if (!isInCollectedSpace(object)) return object;
    WorkItem* top = stack_;
    object = evacuate(object, top);
    drain(top);
    return object;
  }

  // Gives the unused rest of a buffer back to its space, or else leaves it as a filler.
  void retire(Buffer& buffer) {
    std::span<char> rest = buffer.release();
    if (!isYoung(rest.data())) return old_.giveBack(rest);
    old_.writeFiller(rest);
    char* end = rest.data() + rest.size();
    std::atomic_ref(evacuation_.spaces.to.top).compare_exchange_strong(end, rest.data());
  }

  // Gets new memory from `take` for an object that does not fit the `usual` buffer, and returns the buffer to copy it
  // to, or null. With one worker, the new buffer continues the old one, so nothing is wasted. With several, replacing
  // the buffer would waste its rest, so the object gets memory of its own unless that rest is small.
  template <typename Take>
  Buffer* refill(Buffer& usual, size_t bytes, size_t usualBytes, Take take) {
    bool needsOwnMemory = kIsShared && usual.room() > kMaxBufferWaste;
    Buffer& buffer = needsOwnMemory ? oneObject_ : usual;
    retire(buffer);
    return buffer.refill(take(needsOwnMemory ? bytes : std::max(bytes, usualBytes))) ? &buffer : nullptr;
  }

  // The slow path of evacuate(): returns a buffer with room for the object, in the survivor space if it should stay
  // young and fits, or else in the old space. Returns null if promotion fails.
  [[gnu::noinline]] Buffer* findRoom(size_t bytes, bool staysYoung) {
    const YoungPlan& plan = evacuation_.plan;
    if (staysYoung) {
      Space& to = evacuation_.spaces.to;
      size_t share = plan.survivorCapacity / kSurvivorBuffersPerWorker / evacuation_.workers.count();
      Buffer* buffer =
          refill(survivors_, bytes, std::min(alignUp(share, Object::kAlignment), kBufferBytes),
                 [&](size_t most) { return to.takeBelow(to.bottom + plan.survivorCapacity, bytes, most); });
      if (buffer != nullptr) return buffer;
      if (bytes <= kMaxBufferWaste) tenuringAge_ = 0;
      if (bytes <= promoted_.room()) return &promoted_;
    }
    if (evacuation_.hasFailed) return nullptr;
    Buffer* buffer =
        refill(promoted_, bytes, kBufferBytes, [&](size_t most) { return old_.take(bytes, most, plan.maxOldExtent); });
    if (buffer == nullptr) evacuation_.hasFailed = true;
    return buffer;
  }

  // Tries to replace the object's header. If another worker was first, returns false and sets `header` to what that
  // worker wrote.
  static bool tryReplaceHeader(Object* object, uint64_t& header, uint64_t replacement) {
    return headerOf(object).compare_exchange_strong(header, replacement, std::memory_order_relaxed);
  }

  [[gnu::always_inline]] void push(Slot* slot, WorkItem*& top) const {
    Object* target = Encoding::load(slot);
    if (!isInCollectedSpace(target)) return;
    __builtin_prefetch(target, 1);
    *top++ = reinterpret_cast<WorkItem>(slot);
  }

  // Copies the object unless that has been done, and returns its new address. The worker that decides that address also
  // pushes the object's slots.
  [[gnu::always_inline]] Object* evacuate(Object* object, WorkItem*& top) {
    uint64_t header = headerOf(object).load(std::memory_order_relaxed);
    if (hasFinalAddress(header)) return finalAddress(object, header);
    const auto* klass = reinterpret_cast<const Class*>(header >> 32);
    size_t bytes = objectSize(object, klass);
    uint32_t age = header >> mark::kAgeShift & mark::kMaxAge;
    Buffer* buffer = age < tenuringAge_ ? &survivors_ : &promoted_;
    if (bytes > buffer->room()) [[unlikely]]
      buffer = findRoom(bytes, buffer == &survivors_);

    if (buffer != nullptr) [[likely]] {
      char* target = buffer->top;
      uint64_t forwarded = reinterpret_cast<uintptr_t>(target) + mark::kForwarded;
      if (kIsShared && !tryReplaceHeader(object, header, forwarded)) return finalAddress(object, header);
      buffer->top = target + bytes;
      if (isYoung(target)) {
        uint32_t step = age < mark::kMaxAge ? 1 : 0;
        header += step << mark::kAgeShift;
        ages[age + step] += bytes;
      } else {
        old_.recordObject(target, bytes);
      }
      copyObject(target, object->address(0), bytes);
      // With one worker, the forwarding address is stored after the copy. Stored before, it would stall the copy's
      // wider load of the same bytes.
      if (!kIsShared) headerOf(object).store(forwarded, std::memory_order_relaxed);
      __builtin_prefetch(target + 512, 1);
      object = reinterpret_cast<Object*>(target);
      object->at<uint64_t>(0) = header;
    } else if (!tryReplaceHeader(object, header, header | mark::kPromotionFailed)) {
      return finalAddress(object, header);
    }

    pushStrongSlots<Slot>(
        object, klass, top, [&](Slot * slot) __attribute__((always_inline)) { push(slot, top); });
    if (klass->kind == ClassKind::Reference) [[unlikely]] {
      Slot* referent = referentSlot<Slot>(object);
      if (isInCollectedSpace(Encoding::load(referent)) && !references.discover(object)) push(referent, top);
    }
    return object;
  }

  void drain(WorkItem* top) {
    for (WorkItem* bottom = stack_; top != bottom;) {
      if (kIsShared && ++itemsDone_ % Workers::kItemsPerOffer == 0) {
        bottom = evacuation_.workers.share(worker_, bottom, top);
      }
      WorkItem item = *--top;
      if ((item & kSliceTag) != 0) [[unlikely]] {
        pushSlice<Slot>(
            item, [&](Slot * slot) __attribute__((always_inline)) { push(slot, top); });
        continue;
      }
      auto* slot = reinterpret_cast<Slot*>(item);
      Object* object = evacuate(Encoding::load(slot), top);
      Encoding::store(slot, object);
      if (!isYoung(slot) && isYoung(object)) heap::markCard(slot);
    }
  }

  // Pushes the slots that refer to young objects, in a range of the old space whose cards have just been cleaned. The
  // referent of an old Reference is treated as strong, so it can be cleared only by a full collection.
  WorkItem* pushOldSlots(char* start, char* end, WorkItem* top) {
    // If the old space has holes, the promotion buffer may lie inside the range. Make its unused part a filler, so that
    // the walk can cross it. Such a space has only one worker, so no other buffer can be in the way.
    if (promoted_.room() != 0 && promoted_.top < evacuation_.oldTop) old_.fill({promoted_.top, promoted_.end});
    auto pushRun = [&](Slot* first, Slot* last) {
      last = std::min(last, reinterpret_cast<Slot*>(end));
      for (Slot* slot = std::max(first, reinterpret_cast<Slot*>(start)); slot < last; slot++) {
        Object* target = Encoding::load(slot);
        if (!isYoung(target)) continue;
        if (isInCollectedSpace(target)) {
          push(slot, top);
        } else {
          heap::markCard(slot);
        }
        // What the target refers to was mostly allocated just before or after it.
        __builtin_prefetch(target->address(0) - kCacheLine, 1);
        __builtin_prefetch(target->address(0) + kCacheLine, 1);
      }
    };
    for (Object* object = old_.objectBefore(start); object->address(0) < end;) {
      const Class* klass = object->klass();
      forEachRun<Slot>(object, klass, pushRun);
      if (klass->kind == ClassKind::Reference) pushRun(referentSlot<Slot>(object), referentSlot<Slot>(object) + 1);
      object = reinterpret_cast<Object*>(object->address(objectSize(object, klass)));
    }
    return top;
  }

  // Cleans and scans the dirty cards of a stripe. No mark is lost, because only the stripe's worker cleans a card, and
  // it does so before it pushes any of the card's slots, whose processing may dirty the card again. Cards are handled
  // in batches, so that their cache misses overlap, and then those of their targets.
  void scanCards(uint8_t* card, uint8_t* end) {
    while (card != end) {
      std::array<std::span<char>, kCardsPerBatch> ranges;
      size_t rangeCount = 0;
      for (size_t room = kCardsPerBatch; room != 0 && (card = nextDirtyCard(card, end)) != end;) {
        char* start = startOfCard(card);
        for (; room != 0 && card != end && *card == heap::kDirtyCard; room--) *card++ = kCleanCard;
        ranges[rangeCount++] = {start, startOfCard(card)};
        old_.prefetchCard(start);
      }
      WorkItem* top = stack_;
      for (std::span<char> range : std::span(ranges).first(rangeCount)) {
        top = pushOldSlots(range.data(), range.data() + range.size(), top);
      }
      std::reverse(stack_, top);
      drain(top);
    }
  }

  void scanCardStripes() {
    uint8_t* const first = cardOf(old_.bottom);
    uint8_t* const end = cardOf(evacuation_.oldTop);
    evacuation_.stripes.forEachClaimed((end - first + kCardsPerStripe - 1) / kCardsPerStripe, [&](size_t stripe) {
      uint8_t* start = first + stripe * kCardsPerStripe;
      scanCards(start, std::min(start + kCardsPerStripe, end));
    });
  }

  Evacuation& evacuation_;
  OldSpace& old_;
  const char* const youngStart_;
  char* const evacuatedStart_;
  const size_t evacuatedBytes_;
  uint32_t tenuringAge_;  // Zero once the survivor space is full.
  const int worker_;
  WorkItem* const stack_;
  size_t pushed_ = 0;  // The number of items that takeLastCard() has pushed.
  unsigned itemsDone_ = 0;
  Buffer survivors_;
  Buffer promoted_;
  // Memory for one object that did not fit its usual buffer.
  Buffer oneObject_;
};

template <typename Evacuator>
BytesByAge evacuateWith(Evacuation& evacuation) {
  std::deque<Evacuator> team;
  for (int worker = 0; worker < evacuation.workers.count(); worker++) team.emplace_back(evacuation, worker);
  team[0].takeLastCard();
  evacuation.workers.run([&](int worker) { team[worker].work(); });
  for (size_t worker = 1; worker < team.size(); worker++) team[0].references.absorb(team[worker].references);
  Tracer& tracer = team[0];
  team[0].references.process(evacuation.world, tracer);
  updateRoots(evacuation.world, Strength::Weak, Extent::Young,
              [&](Object* object) { return tracer.survivorOf(object); });

  BytesByAge ages{};
  for (Evacuator& evacuator : team) {
    evacuator.retireBuffers();
    std::ranges::transform(ages, evacuator.ages, ages.begin(), std::plus());
  }
  return ages;
}

}  // namespace

BytesByAge collectYoung(const WorldStopped& world, Spaces& spaces, Workers& workers, const YoungPlan& plan) {
  Evacuation evacuation{world, spaces, workers, plan};
  BytesByAge ages{};
  withEncodingAndSharing(workers, [&]<typename Encoding, bool kIsShared>(Encoding, std::bool_constant<kIsShared>) {
    ages = evacuateWith<Evacuator<Encoding, kIsShared>>(evacuation);
  });
  workers.trimStacks();
  spaces.hasFailedPromotion = evacuation.hasFailed;
  if (!spaces.hasFailedPromotion) {
    spaces.eden.top = spaces.eden.bottom;
    spaces.from.top = spaces.from.bottom;
    std::swap(spaces.from, spaces.to);
  }
  return ages;
}

}  // namespace moka::gc
