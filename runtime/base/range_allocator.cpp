// Each free range is listed twice: by address, to find its neighbours, and by size, to find the best fit.
#include "runtime/base/range_allocator.h"

namespace moka {

uintptr_t RangeAllocator::take(size_t bytes) {
  auto fit = bySize_.lower_bound({bytes, 0});
  if (fit == bySize_.end()) return 0;
  auto [size, start] = *fit;
  erase(start, size);
  if (size > bytes) insert(start + bytes, size - bytes);
  return start;
}

void RangeAllocator::give(uintptr_t start, size_t bytes) {
  if (auto after = byStart_.find(start + bytes); after != byStart_.end()) {
    bytes += after->second;
    erase(after->first, after->second);
  }
  if (auto next = byStart_.lower_bound(start); next != byStart_.begin()) {
    if (auto [before, size] = *std::prev(next); before + size == start) {
      erase(before, size);
      start = before;
      bytes += size;
    }
  }
  insert(start, bytes);
}

void RangeAllocator::insert(uintptr_t start, size_t bytes) {
  byStart_.emplace(start, bytes);
  bySize_.emplace(bytes, start);
  freeBytes_ += bytes;
}

void RangeAllocator::erase(uintptr_t start, size_t bytes) {
  byStart_.erase(start);
  bySize_.erase({bytes, start});
  freeBytes_ -= bytes;
}

}  // namespace moka
