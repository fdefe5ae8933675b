// The mark bitmap of the whole heap. It has one bit for each word of the heap, and marking an object sets the bits
// of all its words. Object headers are not changed. A block is the part of the heap that one 64-bit word of the bitmap
// covers.
#pragma once

#include <bit>

#include "gc/spaces.h"

namespace moka::gc {

class MarkBitmap {
 public:
  // Uses the tables that `spaces` has reserved. They are zero to begin with, and the destructor clears them again.
  explicit MarkBitmap(const Spaces& spaces)
      : spaces_(spaces),
        words_(spaces.markBits.start<uint64_t>()),
        overhangs_(spaces.overhangs.start<char*>()),
        heapStart_(spaces.start()) {
    size_t oldBitmapBytes = spaces.old.extent() / kBlockBytes * sizeof(uint64_t);
    // Only for the part that will be fully used.
    spaces.markBits.preferHugePages(oldBitmapBytes / kHugePage * kHugePage);
  }
  ~MarkBitmap() {
    spaces_.markBits.clear();
    spaces_.overhangs.clear();
  }
  MarkBitmap(const MarkBitmap&) = delete;
  MarkBitmap& operator=(const MarkBitmap&) = delete;

  size_t blockOf(const void* address) const { return bitOf(address) / 64; }
  size_t regionOf(const void* address) const { return bitOf(address) / (kRegionBytes / Object::kAlignment); }
  bool isMarked(const void* address) const { return (wordAt(blockOf(address)) >> bitOf(address) % 64 & 1) != 0; }

  // Marks the object, and returns false if it was marked already. With kIsShared, several workers may try at once, and
  // exactly one of them gets true.
  template <bool kIsShared>
  [[gnu::always_inline]] bool mark(Object* object, size_t bytes) {
    size_t first = bitOf(object);
    size_t last = first + bytes / Object::kAlignment - 1;
    uint64_t head = UINT64_MAX << first % 64;
    uint64_t tail = UINT64_MAX >> (63 - last % 64);
    bool spills = first / 64 != last / 64;
    if (!setIfClear<kIsShared>(first / 64, spills ? head : head & tail)) return false;
    if (spills) [[unlikely]] {
      for (size_t block = first / 64 + 1; block < last / 64; block++) words_[block] = UINT64_MAX;
      setIfClear<kIsShared>(last / 64, tail);
      char* end = object->address(0) + bytes;
      for (size_t region = regionOf(end - 1); region > regionOf(object); region--) overhangs_[region] = end;
    }
    return true;
  }

  // Unmarks whole regions, in which no marked object from outside may end.
  void clearRegions(char* start, size_t count) {
    std::fill_n(words_ + blockOf(start), count * (kRegionBytes / kBlockBytes), 0);
    std::fill_n(overhangs_ + regionOf(start), count, nullptr);
  }

  // Skips any marked object that starts before the region and extends into it, and returns the address after it. That
  // address may lie beyond the region.
  char* skipOverhang(char* regionStart) const { return std::max(regionStart, overhangs_[regionOf(regionStart)]); }

  size_t markedWordsIn(size_t block) const { return std::popcount(words_[block]); }
  // Counts the marked bytes of a space. It relies on every space starting at a block boundary.
  size_t markedBytesIn(const Space& space) const {
    size_t words = 0;
    for (char* at = space.bottom; at < space.top; at += kBlockBytes) words += markedWordsIn(blockOf(at));
    return words * Object::kAlignment;
  }
  // Counts the marked words that come before the address in its block.
  size_t markedWordsBefore(const void* address) const {
    return std::popcount(words_[blockOf(address)] & ~(UINT64_MAX << bitOf(address) % 64));
  }

  // These return the first marked, or unmarked, word at or after `from`, or `end` if there is none before it.
  char* nextMarked(char* from, char* end) const { return next(from, end, 0); }
  char* nextUnmarked(char* from, char* end) const { return next(from, end, UINT64_MAX); }

 private:
  size_t bitOf(const void* address) const {
    return static_cast<size_t>(static_cast<const char*>(address) - heapStart_) / Object::kAlignment;
  }

  uint64_t wordAt(size_t block) const { return std::atomic_ref(words_[block]).load(std::memory_order_relaxed); }

  template <bool kIsShared>
  [[gnu::always_inline]] bool setIfClear(size_t block, uint64_t bits) {
    for (uint64_t word = wordAt(block); (word & bits) == 0;) {
      if constexpr (!kIsShared) {
        words_[block] = word | bits;
        return true;
      } else if (std::atomic_ref(words_[block]).compare_exchange_weak(word, word | bits, std::memory_order_relaxed)) {
        return true;
      }
    }
    return false;
  }

  char* next(char* from, char* end, uint64_t flip) const {
    size_t block = blockOf(from);
    uint64_t bits = (words_[block] ^ flip) & UINT64_MAX << bitOf(from) % 64;
    for (size_t lastBlock = blockOf(end); bits == 0 && block < lastBlock;) bits = words_[++block] ^ flip;
    return std::min(heapStart_ + block * kBlockBytes + size_t{Object::kAlignment} * std::countr_zero(bits), end);
  }

  const Spaces& spaces_;
  uint64_t* const words_;
  char** const overhangs_;  // By region: the end of the marked object that enters it from before, or null.
  char* const heapStart_;
};

}  // namespace moka::gc
