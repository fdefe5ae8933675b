// An object's new address is its block's destination plus the marked bytes before it in the block. That needs
// nothing from the object, so one pass both updates and moves, and no header is overwritten.
#include "gc/compaction.h"

#include <array>
#include <cstring>

#include "gc/object_slots.h"
#include "gc/root_scan.h"

namespace moka::gc {
namespace {

template <typename Encoding>
class Compaction {
  using Slot = typename Encoding::Slot;

 public:
  Compaction(Spaces& spaces, const MarkBitmap& bitmap)
      : old_(spaces.old),
        bitmap_(bitmap),
        destinations_(spaces.destinations.start<char*>()),
        firstGap_(bitmap.nextUnmarked(spaces.old.bottom, spaces.old.top)),
        sources_{spaces.old, spaces.from, spaces.eden} {}

  void run() {
    char* next = old_.bottom;
    for (const Space& space : sources_) {
      if (space.used() == 0) continue;
      for (size_t block = bitmap_.blockOf(space.bottom); block <= bitmap_.blockOf(space.top - 1); block++) {
        destinations_[block] = next;
        next += bitmap_.markedBytesIn(block);
      }
    }
    for (Strength strength : {Strength::Strong, Strength::Weak, Strength::Owned}) {
      updateRoots(strength, Extent::WholeHeap,
                  [this](Object* object) { return moves(object) ? destination(object) : object; });
    }
    old_.clear();
    for (const Space& space : sources_) slide(space);
  }

 private:
  bool moves(const Object* object) const { return reinterpret_cast<const char*>(object) >= firstGap_; }

  Object* destination(const Object* object) const {
    return reinterpret_cast<Object*>(destinations_[bitmap_.blockOf(object)] + bitmap_.markedBytesBefore(object));
  }

  // Each run of adjacent live objects is updated where it lies, and then moved as a whole.
  void slide(const Space& space) {
    for (char* run = bitmap_.nextMarked(space.bottom, space.top); run < space.top;) {
      char* end = std::min(bitmap_.nextUnmarked(run, space.top), space.top);
      char* target = old_.top;
      for (char* at = run; at < end;) {
        auto* object = reinterpret_cast<Object*>(at);
        const Class* klass = object->klass();
        forEachSlot<Slot>(object, klass, [this](Slot* slot) {
          Object* referent = Encoding::load(slot);
          if (moves(referent)) Encoding::store(slot, destination(referent));
        });
        size_t bytes = objectSize(object, klass);
        old_.allocate(bytes);
        at += bytes;
      }
      if (target != run) std::memmove(target, run, end - run);
      run = bitmap_.nextMarked(end, space.top);
    }
  }

  OldSpace& old_;
  const MarkBitmap& bitmap_;
  char** const destinations_;
  const char* const firstGap_;
  const std::array<Space, 3> sources_;
};

}  // namespace

void compact(Spaces& spaces, const MarkBitmap& bitmap) {
  withEncoding([&]<typename Encoding>(Encoding) { Compaction<Encoding>(spaces, bitmap).run(); });
  spaces.eden.top = spaces.eden.bottom;
  spaces.from.top = spaces.from.bottom;
  spaces.destinations.discardFrom(0);
}

}  // namespace moka::gc
