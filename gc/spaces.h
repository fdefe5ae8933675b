// The heap's address range: [ old | survivor | eden | survivor | object stacks ]. Eden lies between the survivor spaces
// so that one range covers all that a young collection evacuates.
//
// Invariant: the spaces together never hold more than the maximum heap size, and the old space has addresses for all
// of that. So promotion cannot fail, and a full collection always leaves the young generation empty.
#pragma once

#include <atomic>
#include <string>

#include "gc/reservation.h"
#include "runtime/object/heap.h"

namespace moka::gc {

inline constexpr size_t kCardBytes = size_t{1} << heap::kCardShift;
inline constexpr uint8_t kCleanCard = 0xff;

inline uint8_t* cardOf(const void* address) {
  return heap::geometry.cardBase + (reinterpret_cast<uintptr_t>(address) >> heap::kCardShift);
}
inline char* startOfCard(const uint8_t* card) {
  return reinterpret_cast<char*>(static_cast<uintptr_t>(card - heap::geometry.cardBase) << heap::kCardShift);
}

// Objects lie below top. Only the old space has no gaps between them.
struct Space {
  char* bottom = nullptr;
  char* top = nullptr;
  char* end = nullptr;  // Of its addresses.

  size_t used() const { return top - bottom; }
  bool holds(const void* address) const { return address >= bottom && address < top; }
};

class OldSpace : public Space {
 public:
  bool reserveTable() { return objectStarts_.reserve((end - bottom) / kCardBytes * sizeof(uint32_t)); }

  void clear() { top = nextCard_ = bottom; }

  // Cards that the object opens are made clean.
  char* allocate(size_t bytes) {
    char* object = top;
    top += bytes;
    for (; nextCard_ < top; nextCard_ += kCardBytes) {
      wordsBack(nextCard_) = (nextCard_ - object) / Object::kAlignment;
      *cardOf(nextCard_) = kCleanCard;
    }
    return object;
  }

  // The object that covers the first byte of a card below top.
  Object* objectAt(char* cardStart) {
    return reinterpret_cast<Object*>(cardStart - size_t{wordsBack(cardStart)} * Object::kAlignment);
  }

 private:
  uint32_t& wordsBack(const char* cardStart) {
    return objectStarts_.start<uint32_t>()[(cardStart - bottom) / kCardBytes];
  }

  char* nextCard_ = nullptr;
  Reservation objectStarts_;
};

class Spaces {
 public:
  // Sets heap::geometry. False if there is not enough address space.
  bool reserve(size_t maxHeap, size_t maxEden, size_t maxSurvivor, bool preferCompressed);

  OldSpace old;
  Space eden;
  Space from;  // The survivors of the last young collection.
  Space to;    // Empty between collections.

  size_t used() const { return old.used() + eden.used() + from.used(); }
  char* start() const { return old.bottom; }
  size_t reservedBytes() const { return reservedBytes_; }

  // Room for an entry for each reference in the young generation, or for each object in the heap.
  Reservation workStack;
  Reservation markBits;
  Reservation destinations;

 private:
  bool reserveHeap(bool preferCompressed);

  size_t reservedBytes_ = 0;
  Reservation heap_;
  Reservation cards_;
};

}  // namespace moka::gc
