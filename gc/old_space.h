// The old generation, and the two tables that let a young collection scan only the parts that have changed. The card
// table says which cards are dirty. The table of starts gives, for each card, an object that starts at or before it,
// from which a scan can walk forward into the card.
//
// Invariant: objects and fillers cover the space from bottom to top without gaps, apart from memory that has been taken
// and not yet used. A card that lies wholly within a filler is clean, and only such a card may lack a valid start.
#pragma once

#include <algorithm>
#include <atomic>
#include <span>

#include "gc/reservation.h"
#include "runtime/base/mutex.h"
#include "runtime/object/class.h"
#include "runtime/object/heap.h"

namespace moka::gc {

inline constexpr size_t kCardBytes = size_t{1} << heap::kCardShift;
inline constexpr uint8_t kCleanCard = 0xff;

inline uint8_t* cardOf(const void* address) {
  return heap::barrier.cards + (reinterpret_cast<uintptr_t>(address) >> heap::kCardShift);
}
inline char* startOfCard(const uint8_t* card) {
  return reinterpret_cast<char*>(static_cast<uintptr_t>(card - heap::barrier.cards) << heap::kCardShift);
}
// Cleans the cards that begin in the range.
void cleanCards(const char* from, const char* to);

// A contiguous part of the heap. Its objects lie between bottom and top.
struct Space {
  char* bottom = nullptr;
  char* top = nullptr;
  char* end = nullptr;  // The end of the addresses that are reserved for it.

  size_t extent() const { return top - bottom; }
  bool holds(const void* address) const { return address >= bottom && address < top; }

  // Takes between `least` and `most` bytes by raising the top, but not past `limit`. Returns an empty span if they do
  // not fit. Several threads may call it at once.
  std::span<char> takeBelow(char* limit, size_t least, size_t most) {
    std::atomic_ref sharedTop(top);
    for (char* start = sharedTop.load(); start + least <= limit;) {
      char* newTop = std::min(start + most, limit);
      if (sharedTop.compare_exchange_weak(start, newTop)) return {start, newTop};
    }
    return {};
  }
};

// This class allocates only at the top. A subclass may also reuse the holes below it.
class OldSpace : public Space {
 public:
  virtual ~OldSpace() = default;

  // Reserves the table of starts, and makes the fillers' classes. Returns false if the system refuses.
  bool reserveTables();

  size_t used() const { return extent() - holeBytes_; }

  // Takes between `least` and `most` bytes, without growing the extent past `maxExtent`. Returns an empty span if there
  // is no room. Several threads may call this and giveBack() at once.
  std::span<char> take(size_t least, size_t most, size_t maxExtent);
  // Returns the unused end of memory that take() gave.
  void giveBack(std::span<char> unused);

  // Updates the table of starts. Call it for every object that is placed in this space.
  void recordObject(const char* object, size_t bytes) {
    // Record the object for the next card without testing that it reaches that card. If it does not, the start is
    // merely earlier than necessary, and a later object will usually replace it.
    recordStart(object, nextCardStart(object));
    if (bytes > kCardBytes) [[unlikely]]
      recordLongObject(object, bytes);
  }

  // Returns an object that starts at or before the card, from which to scan it.
  Object* objectBefore(char* cardStart) {
    return reinterpret_cast<Object*>(cardStart - size_t{wordsBack(cardStart)} * Object::kAlignment);
  }

  // Prefetches what a scan of the card will read, which begins a little before the card.
  void prefetchCard(char* cardStart) {
    __builtin_prefetch(&wordsBack(cardStart));
    for (char* line = cardStart - kCacheLine; line < cardStart + kCardBytes; line += kCacheLine)
      __builtin_prefetch(line);
  }

  // Makes free memory look like an object without references.
  void fill(std::span<char> memory);
  // The same for memory in a young space, which has no tables to keep. The memory may be empty.
  void writeFiller(std::span<char> memory) const;
  bool isFiller(const Object* object) const {
    return object->klass() == fillerWord_ || object->klass() == fillerArray_;
  }

  // Calls visit(object) for every object in the space, including fillers.
  template <typename Visit>
  void forEachObject(Visit visit) {
    for (char* next = bottom; next < top;) {
      auto* object = reinterpret_cast<Object*>(next);
      next += objectSize(object, object->klass());
      visit(object);
    }
  }

  // Resets the space after a compaction: the objects lie without gaps up to `newTop`, and all cards are clean.
  void finishCompaction(char* newTop);
  // Returns to the system the pages that are neither in use nor within `bytes` of the bottom.
  void releaseBeyond(size_t bytes);
  // The same for the tables of the space, from those of this offset on.
  void releaseTablesFrom(size_t offset);

 protected:
  // A subclass that reuses holes overrides these three.
  virtual std::span<char> takeHole(size_t /*least*/, size_t /*most*/) { return {}; }
  virtual void addHole(std::span<char> memory) { fill(memory); }
  virtual void forgetHoles() {}

  size_t holeBytes_ = 0;

 private:
  static const char* nextCardStart(const char* address) {
    return reinterpret_cast<const char*>(alignUp(reinterpret_cast<uintptr_t>(address), kCardBytes));
  }
  // A card's entry in the table of starts: the distance in words from the object's start to the card's.
  uint32_t& wordsBack(const char* cardStart) {
    return starts_.start<uint32_t>()[static_cast<size_t>(cardStart - bottom) / kCardBytes];
  }
  // Two workers may each record a start for one card, and either will do.
  void recordStart(const char* object, const char* cardStart) {
    std::atomic_ref(wordsBack(cardStart))
        .store(static_cast<size_t>(cardStart - object) / Object::kAlignment, std::memory_order_relaxed);
  }
  void recordLongObject(const char* object, size_t bytes);

  Mutex mutex_{LockRank::Leaf};
  Reservation starts_;
  Arena fillerClasses_;
  Class* fillerWord_ = nullptr;
  Class* fillerArray_ = nullptr;
};

}  // namespace moka::gc
