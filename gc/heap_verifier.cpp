#include "gc/heap_verifier.h"

#include <fmt/core.h>

#include "gc/mark_bitmap.h"
#include "gc/object_slots.h"
#include "gc/root_scan.h"

namespace moka::gc {
namespace {

constexpr uint32_t kLowestClassAddress = 1 << 16;

// Traces the heap from the roots and checks what it finds. Unlike a collection, it marks only the first word of each
// object, so a mark means that an object starts there.
class Verifier {
 public:
  Verifier(Spaces& spaces, std::string_view when) : spaces_(spaces), old_(spaces.old), when_(when), bitmap_(spaces) {}

  template <typename Encoding>
  [[gnu::flatten]] void run(const WorldStopped& world) {
    for (Strength strength : {Strength::Strong, Strength::Weak, Strength::Owned}) {
      updateRoots(world, strength, Extent::WholeHeap, [this](Object* root) {
        reach(root, nullptr, nullptr);
        return root;
      });
    }
    while (!pending_.empty()) {
      Object* holder = pending_.back();
      pending_.pop_back();
      forEachSlot<typename Encoding::Slot>(holder, holder->klass(), [&](auto* slot) {
        if (*slot != 0) reach(Encoding::load(slot), holder, slot);
      });
    }
    checkOldSpace();
    checkEveryHeader();
  }

 private:
  [[noreturn, gnu::noinline]] void failReference(Object* object, Object* holder, const void* slot,
                                                 const char* problem) const {
    std::string source = holder == nullptr
                             ? "a root"
                             : fmt::format("offset {} of a {}", static_cast<const char*>(slot) - holder->address(0),
                                           holder->klass()->name);
    fatal(fmt::format("heap check {}: {} holds {}, which {}", when_, source, static_cast<void*>(object), problem));
  }

  [[noreturn, gnu::noinline]] void failOldSpace(const void* address, const char* problem) const {
    fatal(fmt::format("heap check {}: at {} in the old space, {}", when_, address, problem));
  }

  bool markStart(Object* object) { return bitmap_.mark<false>(object, Object::kAlignment); }

  const Space* spaceOf(const Object* object) const {
    if (old_.holds(object)) return &old_;
    for (const Space* space : {&spaces_.from, &spaces_.eden, &spaces_.to}) {
      if (space->holds(object)) return space;
    }
    return nullptr;
  }

  void reach(Object* object, Object* holder, const void* slot) {
    auto require = [&](bool holds, const char* problem) {
      if (!holds) failReference(object, holder, slot, problem);
    };
    const Space* space = spaceOf(object);
    require(space != nullptr && reinterpret_cast<uintptr_t>(object) % Object::kAlignment == 0, "is in no space");
    require(space == &old_ || !old_.holds(slot) || *cardOf(slot) == heap::kDirtyCard,
            "is young, though the card is clean");
    if (!markStart(object)) return;
    if (space == &old_) reachedOld_++;
    require(hasHeader(object) && !old_.isFiller(object), "has no valid header");
    require((object->mark.load(std::memory_order_relaxed) & mark::kPromotionFailed) == 0 || spaces_.hasFailedPromotion,
            "is marked as unpromoted");
    require(object->address(objectSize(object, object->klass())) <= space->top, "ends outside its space");
    pending_.push_back(object);
  }

  // Walks the old space, and checks its headers and cards. It marks the starts of dead objects and fillers too, so that
  // checkCard() can test whether a card's recorded start is really an object.
  void checkOldSpace() {
    size_t reached = 0;
    char* card = old_.bottom;
    for (char* at = old_.bottom; at < old_.top;) {
      auto* object = reinterpret_cast<Object*>(at);
      if (!hasHeader(object)) failOldSpace(at, "there is no valid header");
      char* end = at + objectSize(object, object->klass());
      if (end > old_.top) failOldSpace(at, "an object ends past the top");
      if (!markStart(object)) reached++;
      for (; card < end; card += kCardBytes) checkCard(card, old_.isFiller(object) && card + kCardBytes <= end);
      at = end;
    }
    if (reached != reachedOld_) failOldSpace(old_.top, "the walk has missed a reachable object");
  }

  // A heap dump walks the young spaces too, and so needs a header on each of their dead objects.
  void checkEveryHeader() {
    spaces_.forEachObject([&](Object* object) {
      if (!hasHeader(object))
        fatal(fmt::format("heap check {}: {} has no valid header", when_, static_cast<void*>(object)));
    });
  }

  void checkCard(char* start, bool isWithinFiller) {
    if (isWithinFiller) {
      if (*cardOf(start) != kCleanCard) failOldSpace(start, "a card within a filler is dirty");
    } else if (Object* first = old_.objectBefore(start); !old_.holds(first) || !bitmap_.isMarked(first)) {
      failOldSpace(start, "the card's start is no object");
    }
  }

  Spaces& spaces_;
  OldSpace& old_;
  std::string_view when_;
  MarkBitmap bitmap_;
  std::vector<Object*> pending_;
  size_t reachedOld_ = 0;
};

}  // namespace

bool hasHeader(const Object* object) {
  return (object->mark.load(std::memory_order_relaxed) & mark::kLockMask) != mark::kForwarded &&
         object->classWord >= kLowestClassAddress && object->classWord <= INT32_MAX &&
         object->classWord % alignof(Class) == 0 && object->klass()->kind < ClassKind::Primitive;
}

void verifyHeap(const WorldStopped& world, Spaces& spaces, std::string_view when) {
  withEncoding([&]<typename Encoding>(Encoding) { Verifier(spaces, when).run<Encoding>(world); });
}

}  // namespace moka::gc
