// The small parts of a collection that copies objects, and leaves the new address in the old header.
#pragma once

#include <cstring>
#include <span>
#include <utility>

#include "runtime/object/object.h"

namespace moka::gc {

inline std::atomic_ref<uint64_t> headerOf(Object* object) { return std::atomic_ref(object->at<uint64_t>(0)); }

// Whether the header shows that the object's final address is decided: it has been forwarded, or stays where it is.
inline bool hasFinalAddress(uint64_t header) {
  return (header & (mark::kLockMask | mark::kPromotionFailed)) >= mark::kForwarded;
}
inline Object* finalAddress(Object* object, uint64_t header) {
  return (header & mark::kPromotionFailed) != 0 ? object : reinterpret_cast<Object*>(header - mark::kForwarded);
}

// Copies an object. A small one is copied as two fixed-size moves that may overlap, which needs no loop. The caller
// writes the copy's header afterwards.
[[gnu::always_inline]] inline void copyObject(char* to, const char* from, size_t bytes) {
  auto copyEnds = [&](size_t width) __attribute__((always_inline)) {
    std::memcpy(to, from, width);
    std::memcpy(to + bytes - width, from + bytes - width, width);
  };
  if (bytes - 16 <= 16) {
    copyEnds(16);
  } else if (bytes - 32 <= 32) {
    copyEnds(32);
  } else if (bytes - 64 <= 64) {
    copyEnds(64);
  } else if (bytes > Object::kHeaderSize) {
    std::memcpy(to, from, bytes);
  }
}

// Memory that one worker copies into.
struct Buffer {
  char* top = nullptr;
  char* end = nullptr;

  size_t room() const { return end - top; }
  std::span<char> release() { return {std::exchange(top, nullptr), std::exchange(end, nullptr)}; }
  bool refill(std::span<char> memory) {
    top = memory.data();
    end = top + memory.size();
    return !memory.empty();
  }
};

}  // namespace moka::gc
