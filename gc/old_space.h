// The old generation, with the two tables that let a young collection read only the parts that changed: the cards,
// and for each card the start of an object from which a walk reaches it.
//
// Invariant: objects and fillers tile the space from bottom to top, apart from memory that is taken and not yet used.
// A card that lies wholly within a filler is clean, and only such a card may lack a start.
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
  return heap::geometry.cardBase + (reinterpret_cast<uintptr_t>(address) >> heap::kCardShift);
}
inline char* startOfCard(const uint8_t* card) {
  return reinterpret_cast<char*>(static_cast<uintptr_t>(card - heap::geometry.cardBase) << heap::kCardShift);
}
// Those that begin in the range.
void cleanCards(const char* from, const char* to);

// Objects lie below top.
struct Space {
  char* bottom = nullptr;
  char* top = nullptr;
  char* end = nullptr;  // Of its addresses.

  size_t extent() const { return top - bottom; }
  bool holds(const void* address) const { return address >= bottom && address < top; }

  // At least `least` and at most `most` bytes, or none. Any thread may call it.
  std::span<char> takeBelow(char* limit, size_t least, size_t most) {
    std::atomic_ref sharedTop(top);
    for (char* start = sharedTop.load(); start + least <= limit;) {
      char* newTop = std::min(start + most, limit);
      if (sharedTop.compare_exchange_weak(start, newTop)) return {start, newTop};
    }
    return {};
  }
};

// By itself it only grows at the top. A subclass may reuse the holes below.
class OldSpace : public Space {
 public:
  virtual ~OldSpace() = default;

  bool reserveTables();

  size_t used() const { return extent() - holeBytes_; }

  // At least `least` and at most `most` bytes, without growing the extent past `maxExtent`. Empty if there are none.
  // Any thread may call these two.
  std::span<char> take(size_t least, size_t most, size_t maxExtent);
  void giveBack(std::span<char> unused);

  // For each object that is put here.
  void recordObject(const char* object, size_t bytes) {
    // Without a test of whether the object reaches that card: if it does not, its start is merely an early one.
    recordStart(object, nextCardStart(object));
    if (bytes > kCardBytes) [[unlikely]]
      recordLongObject(object, bytes);
  }

  // An object that starts no later than the card does.
  Object* objectBefore(char* cardStart) {
    return reinterpret_cast<Object*>(cardStart - size_t{wordsBack(cardStart)} * Object::kAlignment);
  }

  // What a walk of the card will read, which begins a little before it.
  void prefetchCard(char* cardStart) {
    __builtin_prefetch(&wordsBack(cardStart));
    for (char* line = cardStart - kCacheLine; line < cardStart + kCardBytes; line += kCacheLine)
      __builtin_prefetch(line);
  }

  // Makes free memory look like an object without references.
  void fill(std::span<char> memory);
  bool isFiller(const Object* object) const {
    return object->klass() == fillerWord_ || object->klass() == fillerArray_;
  }

  // With the fillers.
  template <typename Visit>
  void forEachObject(Visit visit) {
    for (char* next = bottom; next < top;) {
      auto* object = reinterpret_cast<Object*>(next);
      next += objectSize(object, object->klass());
      visit(object);
    }
  }

  // The objects now lie without gaps up to newTop, and none refers to a young one.
  void finishCompaction(char* newTop);
  // Gives the system the pages that are neither in use nor within so many bytes of the bottom.
  void releaseBeyond(size_t bytes);

 protected:
  virtual std::span<char> takeHole(size_t /*least*/, size_t /*most*/) { return {}; }
  virtual void addHole(std::span<char> memory) { fill(memory); }
  virtual void forgetHoles() {}

  size_t holeBytes_ = 0;

 private:
  static const char* nextCardStart(const char* address) {
    return reinterpret_cast<const char*>(alignUp(reinterpret_cast<uintptr_t>(address), kCardBytes));
  }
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
