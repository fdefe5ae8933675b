// Marking the whole heap, in a bitmap that has a bit for each word of each reached object.
#pragma once

#include <bit>

#include "gc/spaces.h"

namespace moka::gc {

class MarkBitmap {
 public:
  static constexpr size_t kBlockBytes = 64 * Object::kAlignment;  // What one word of the bitmap covers.

  // The bitmap is clear before and after.
  explicit MarkBitmap(const Spaces& spaces)
      : memory_(spaces.markBits), words_(memory_.start<uint64_t>()), heapStart_(spaces.start()) {}
  ~MarkBitmap() { memory_.discardFrom(0); }
  MarkBitmap(const MarkBitmap&) = delete;
  MarkBitmap& operator=(const MarkBitmap&) = delete;

  size_t blockOf(const void* address) const { return bitOf(address) / 64; }
  bool isMarked(const void* address) const { return (words_[blockOf(address)] >> bitOf(address) % 64 & 1) != 0; }

  // Marks the first word only. False if it was marked.
  bool markStart(const Object* object) {
    uint64_t& word = words_[blockOf(object)];
    uint64_t bit = uint64_t{1} << bitOf(object) % 64;
    if ((word & bit) != 0) return false;
    word |= bit;
    return true;
  }

  void markWhole(const Object* object, size_t bytes) {
    size_t first = bitOf(object);
    size_t last = first + bytes / Object::kAlignment - 1;
    uint64_t bits = UINT64_MAX << first % 64;
    for (size_t block = first / 64; block < last / 64; block++, bits = UINT64_MAX) words_[block] |= bits;
    words_[last / 64] |= bits & UINT64_MAX >> (63 - last % 64);
  }

  size_t markedBytesIn(size_t block) const { return size_t{Object::kAlignment} * std::popcount(words_[block]); }
  // Within the address's block.
  size_t markedBytesBefore(const void* address) const {
    return size_t{Object::kAlignment} * std::popcount(words_[blockOf(address)] & ~(UINT64_MAX << bitOf(address) % 64));
  }

  // The first such word from `from` on, or one at or past `end`.
  char* nextMarked(char* from, const char* end) const { return next(from, end, 0); }
  char* nextUnmarked(char* from, const char* end) const { return next(from, end, UINT64_MAX); }

 private:
  size_t bitOf(const void* address) const {
    return static_cast<size_t>(static_cast<const char*>(address) - heapStart_) / Object::kAlignment;
  }

  char* next(char* from, const char* end, uint64_t flip) const {
    size_t block = blockOf(from);
    uint64_t bits = (words_[block] ^ flip) & UINT64_MAX << bitOf(from) % 64;
    for (size_t lastBlock = blockOf(end); bits == 0 && block < lastBlock;) bits = words_[++block] ^ flip;
    return heapStart_ + block * kBlockBytes + size_t{Object::kAlignment} * std::countr_zero(bits);
  }

  const Reservation& memory_;
  uint64_t* const words_;
  char* const heapStart_;
};

// Marks all that survives, and processes references and weak roots. Moves nothing.
void markLiveObjects(Spaces& spaces, MarkBitmap& bitmap, int64_t softIdleMillis);

}  // namespace moka::gc
