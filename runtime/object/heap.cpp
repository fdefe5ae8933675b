#include "runtime/object/heap.h"

#include <cstring>

namespace moka::heap {

Object* compareAndExchange(Object* holder, int64_t offset, Object* expected, Object* value) {
  if (geometry.compressed) {
    uint32_t narrow = encode(expected);
    holder->at<std::atomic<uint32_t>>(offset).compare_exchange_strong(narrow, encode(value));
    expected = decode(narrow);
  } else {
    holder->at<std::atomic<Object*>>(offset).compare_exchange_strong(expected, value);
  }
  markCard(holder->address(offset));
  return expected;
}

void markCards(const void* start, size_t bytes) {
  if (bytes == 0 || isYoung(static_cast<const Object*>(start))) return;
  uintptr_t first = reinterpret_cast<uintptr_t>(start) >> kCardShift;
  uintptr_t last = (reinterpret_cast<uintptr_t>(start) + bytes - 1) >> kCardShift;
  std::memset(geometry.cardBase + first, kDirtyCard, last - first + 1);
}

void copyReferences(void* to, const void* from, size_t bytes) {
  copyElements(to, from, bytes);
  markCards(to, bytes);
}

}  // namespace moka::heap
