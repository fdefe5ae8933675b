#include "gc/heap_verifier.h"

#include <fmt/core.h>

#include "gc/marking.h"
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
  }

 private:
  const Space* spaceOf(const Object* object) const {
    for (const Space* space : std::initializer_list<const Space*>{&spaces_.old, &spaces_.from, &spaces_.eden}) {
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
    if (!bitmap_.markStart(object)) return;
    require(hasHeader(object), "has no valid header");
    require(object->address(objectSize(object, object->klass())) <= space->top, "ends outside its space");
    pending_.push_back(object);
  }

  Spaces& spaces_;
  std::string_view when_;
  MarkBitmap bitmap_;
  std::vector<Object*> pending_;
};

}  // namespace

void verifyHeap(Spaces& spaces, std::string_view when) {
  withEncoding([&]<typename Encoding>(Encoding) { Verifier(spaces, when).run<Encoding>(); });
}

}  // namespace moka::gc
