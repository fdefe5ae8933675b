// Copying is depth first, which leaves an object next to its first child. The stack holds slots whose target is
// still to be evacuated.
#include "gc/young_collection.h"

#include <cstring>

#include "gc/object_slots.h"
#include "gc/reference_processor.h"

namespace moka::gc {
namespace {

constexpr size_t kMaxInlineCopy = 128;
constexpr size_t kResidentStack = 256 << 10;

uint64_t& headerOf(Object* object) { return object->at<uint64_t>(0); }
bool isForwarded(uint64_t header) { return (header & mark::kLockMask) == mark::kForwarded; }
Object* forwardee(uint64_t header) { return reinterpret_cast<Object*>(header - mark::kForwarded); }

template <typename Encoding>
class Evacuation final : Tracer {
  using Slot = typename Encoding::Slot;

 public:
  Evacuation(Spaces& spaces, size_t survivorCapacity, uint32_t tenuringAge)
      : old_(spaces.old),
        evacuatedStart_(std::min(spaces.eden.bottom, spaces.from.bottom)),
        evacuatedBytes_(std::max(spaces.eden.end, spaces.from.end) - evacuatedStart_),
        to_(spaces.to),
        survivorLimit_(spaces.to.bottom + survivorCapacity),
        tenuringAge_(tenuringAge),
        stack_(spaces.workStack.start<Slot*>()) {}

  BytesByAge run() {
    scanDirtyCards();
    updateRoots(Strength::Strong, Extent::Young, [this](Object* object) { return keepAlive(object); });
    references_.process(*this, Extent::Young);
    return ages_;
  }

 private:
  bool isEvacuated(const Object* object) const {
    return reinterpret_cast<uintptr_t>(object) - reinterpret_cast<uintptr_t>(evacuatedStart_) < evacuatedBytes_;
  }

  Object* survivorOf(Object* object) override {
    if (!isEvacuated(object)) return object;
    return isForwarded(headerOf(object)) ? forwardee(headerOf(object)) : nullptr;
  }

  Object* keepAlive(Object* object) override {
    if (!isEvacuated(object)) return object;
    Slot root;
    Encoding::store(&root, object);
    stack_[0] = &root;
    drain(stack_ + 1);
    return Encoding::load(&root);
  }

  [[gnu::always_inline]] Object* copy(Object* object, uint64_t header, const Class* klass) {
    size_t bytes = objectSize(object, klass);
    uint32_t age = header >> mark::kAgeShift & mark::kMaxAge;
    char* target = to_.top;
    if (age < tenuringAge_ && target + bytes <= survivorLimit_) {
      to_.top = target + bytes;
      header += 1 << mark::kAgeShift;
      ages_[age + 1] += bytes;
    } else {
      target = old_.allocate(bytes);
    }
    // Whole 16-byte steps may overrun, into memory that is free and always mapped.
    if (bytes <= kMaxInlineCopy) {
      for (size_t done = 0; done < bytes; done += 16) std::memcpy(target + done, object->address(done), 16);
    } else {
      std::memcpy(target, object, bytes);
    }
    __builtin_prefetch(target + 512, 1);
    auto* copied = reinterpret_cast<Object*>(target);
    headerOf(copied) = header;
    headerOf(object) = reinterpret_cast<uintptr_t>(copied) + mark::kForwarded;
    return copied;
  }

  void drain(Slot** top) {
    Slot** const bottom = stack_;
    const auto start = reinterpret_cast<uintptr_t>(evacuatedStart_);
    const size_t range = evacuatedBytes_;
    const char* const youngStart = old_.end;
    auto push = [&](Slot * slot) __attribute__((always_inline)) {
      Object* target = Encoding::load(slot);
      if (reinterpret_cast<uintptr_t>(target) - start >= range) return;
      __builtin_prefetch(target, 1);
      *top++ = slot;
    };
    while (top != bottom) {
      Slot* slot = *--top;
      Object* object = Encoding::load(slot);
      uint64_t header = headerOf(object);
      if (isForwarded(header)) {
        object = forwardee(header);
      } else {
        const auto* klass = reinterpret_cast<const Class*>(header >> 32);
        object = copy(object, header, klass);
        forEachStrongSlot<Slot>(object, klass, push);
        if (klass->kind == ClassKind::Reference) [[unlikely]] {
          Slot* referent = referentSlot<Slot>(object);
          if (isEvacuated(Encoding::load(referent)) && !references_.discover(object)) push(referent);
        }
      }
      Encoding::store(slot, object);
      if (reinterpret_cast<char*>(object) >= youngStart && old_.holds(slot)) heap::markCard(slot);
    }
  }

  // An old Reference holds a young referent strongly, until both are old.
  void scanRange(char* start, char* end) {
    Slot** top = stack_;
    auto pushRun = [&](Slot* first, Slot* last) {
      last = std::min(last, reinterpret_cast<Slot*>(end));
      for (Slot* slot = std::max(first, reinterpret_cast<Slot*>(start)); slot < last; slot++) {
        if (!isEvacuated(Encoding::load(slot))) continue;
        __builtin_prefetch(Encoding::load(slot), 1);
        *top++ = slot;
      }
    };
    for (Object* object = old_.objectAt(start); object->address(0) < end;) {
      const Class* klass = object->klass();
      forEachRun<Slot>(object, klass, pushRun);
      if (klass->kind == ClassKind::Reference) pushRun(referentSlot<Slot>(object), referentSlot<Slot>(object) + 1);
      object = reinterpret_cast<Object*>(object->address(objectSize(object, klass)));
    }
    std::reverse(stack_, top);
    drain(top);
  }

  void scanDirtyCards() {
    constexpr ptrdiff_t kMaxRun = 16;
    // Promotion goes on in the last card and may dirty it, so that one is cleaned before anything is promoted.
    uint8_t* const last = cardOf(old_.top);
    if (startOfCard(last) < old_.top && *last == heap::kDirtyCard) {
      *last = kCleanCard;
      scanRange(startOfCard(last), old_.top);
    }
    uint8_t* card = cardOf(old_.bottom);
    while ((card = static_cast<uint8_t*>(std::memchr(card, heap::kDirtyCard, last - card))) != nullptr) {
      uint8_t* first = card;
      while (card < last && *card == heap::kDirtyCard && card - first < kMaxRun) *card++ = kCleanCard;
      scanRange(startOfCard(first), startOfCard(card));
    }
  }

  OldSpace& old_;
  char* const evacuatedStart_;
  const size_t evacuatedBytes_;
  Space& to_;
  char* const survivorLimit_;
  const uint32_t tenuringAge_;
  Slot** const stack_;
  BytesByAge ages_{};
  ReferenceProcessor references_{ReferenceProcessor::kKeepSoft};
};

}  // namespace

BytesByAge collectYoung(Spaces& spaces, size_t survivorCapacity, uint32_t tenuringAge) {
  BytesByAge ages{};
  withEncoding(
      [&]<typename Encoding>(Encoding) { ages = Evacuation<Encoding>(spaces, survivorCapacity, tenuringAge).run(); });
  spaces.eden.top = spaces.eden.bottom;
  spaces.from.top = spaces.from.bottom;
  std::swap(spaces.from, spaces.to);
  spaces.workStack.discardFrom(kResidentStack);
  return ages;
}

}  // namespace moka::gc
