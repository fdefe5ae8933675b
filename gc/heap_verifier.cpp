#include "gc/heap_verifier.h"

#include <fmt/core.h>

#include "gc/mark_bitmap.h"
#include "gc/object_slots.h"
#include "gc/root_scan.h"

namespace moka::gc {
namespace {

constexpr uint32_t kLowestClassAddress = 1 << 16;

class Verifier {
 public:
  Verifier(Spaces& spaces, std::string_view when) : spaces_(spaces), when_(when), bitmap_(spaces) {}

  template <typename Encoding>
  void run() {
    for (Strength strength : {Strength::Strong, Strength::Weak, Strength::Owned}) {
      updateRoots(strength, Extent::WholeHeap, [this](Object* root) {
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
  }

 private:
  // Also marks the start of each dead object and filler, so that a card's start can be looked up.
  void checkOldSpace() {
    OldSpace& old = spaces_.old;
    auto require = [&](bool holds, const void* address, std::string_view problem) {
      if (!holds) fatal(fmt::format("heap check {}: at {} in the old space, {}", when_, address, problem));
    };
    size_t reached = 0;
    for (char* at = old.bottom; at < old.top;) {
      auto* object = reinterpret_cast<Object*>(at);
      require(hasHeader(object), at, "there is no valid header");
      char* end = at + objectSize(object, object->klass());
      require(end <= old.top, at, "an object ends past the top");
      if (!markStart(object)) reached++;
      for (const uint8_t* card = cardOf(at); card <= cardOf(end - 1); card++) {
        char* start = startOfCard(card);
        if (old.isFiller(object) && start >= at && start + kCardBytes <= end) {
          require(*card == kCleanCard, start, "a card within a filler is dirty");
        } else if (start >= at) {
          Object* first = old.objectBefore(start);
          require(old.holds(first) && bitmap_.isMarked(first), start, "the card's start is no object");
        }
      }
      at = end;
    }
    require(reached == reachedOld_, old.top, "the walk has missed a reachable object");
  }

  bool markStart(Object* object) { return bitmap_.mark<false>(object, Object::kAlignment); }

  const Space* spaceOf(const Object* object) const {
    for (const Space* space :
         std::initializer_list<const Space*>{&spaces_.old, &spaces_.from, &spaces_.to, &spaces_.eden}) {
      if (space->holds(object)) return space;
    }
    return nullptr;
  }

  static bool hasHeader(Object* object) {
    return (object->mark & mark::kLockMask) != mark::kForwarded && object->classWord >= kLowestClassAddress &&
           object->classWord <= INT32_MAX && object->classWord % alignof(Class) == 0 &&
           object->klass()->kind < ClassKind::Primitive;
  }

  void reach(Object* object, Object* holder, const void* slot) {
    auto require = [&](bool holds, std::string_view problem) {
      if (holds) return;
      std::string source = holder == nullptr
                               ? "a root"
                               : fmt::format("offset {} of a {}", static_cast<const char*>(slot) - holder->address(0),
                                             holder->klass()->name);
      fatal(fmt::format("heap check {}: {} holds {}, which {}", when_, source, static_cast<void*>(object), problem));
    };
    const Space* space = spaceOf(object);
    require(space != nullptr && reinterpret_cast<uintptr_t>(object) % Object::kAlignment == 0, "is in no space");
    require(!spaces_.old.holds(slot) || space == &spaces_.old || *cardOf(slot) == heap::kDirtyCard,
            "is young, though the card is clean");
    if (!markStart(object)) return;
    if (space == &spaces_.old) reachedOld_++;
    require(hasHeader(object) && !spaces_.old.isFiller(object), "has no valid header");
    require(spaces_.hasFailedPromotion || (object->mark & mark::kPromotionFailed) == 0, "is marked as unpromoted");
    require(object->address(objectSize(object, object->klass())) <= space->top, "ends outside its space");
    pending_.push_back(object);
  }

  Spaces& spaces_;
  std::string_view when_;
  MarkBitmap bitmap_;
  std::vector<Object*> pending_;
  size_t reachedOld_ = 0;
};

}  // namespace

void verifyHeap(Spaces& spaces, std::string_view when) {
  withEncoding([&]<typename Encoding>(Encoding) { Verifier(spaces, when).run<Encoding>(); });
}

}  // namespace moka::gc
