#include "runtime/object/heap.h"

#include <cstring>

#include "runtime/object/collector_hooks.h"

namespace moka::heap {

Object* compareAndExchange(Object* holder, int64_t offset, Object* expected, Object* value) {
  beforeStore(holder->address(offset), value);
  if (geometry.compressed) {
    uint32_t narrow = encode(expected);
    holder->at<std::atomic<uint32_t>>(offset).compare_exchange_strong(narrow, encode(value));
    expected = decode(narrow);
  } else {
    holder->at<std::atomic<Object*>>(offset).compare_exchange_strong(expected, value);
  }
  afterStore(holder->address(offset));
  return expected;
}

void copyReferences(void* to, const void* from, size_t bytes) {
  if (!usesRanks() || isYoung(to)) {
    copyElements(to, from, bytes);
    return markCards(to, bytes);
  }
  size_t size = referenceSize();
  for (size_t done = 0; done < bytes; done += size) {
    size_t offset = to < from ? done : bytes - size - done;  // The ranges may overlap.
    storeSlot(static_cast<char*>(to) + offset, loadSlot(static_cast<const char*>(from) + offset));
  }
}

void clearReferences(void* start, size_t bytes) {
  if (!isTracing) {
    std::memset(start, 0, bytes);
    return;
  }
  for (size_t offset = 0; offset < bytes; offset += referenceSize())
    storeSlot(static_cast<char*>(start) + offset, nullptr);
}

}  // namespace moka::heap
