// Keeps track of free address ranges. It allocates from the smallest range that fits, and merges adjacent free ranges.
// It only does the accounting, and never touches the memory.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <set>

namespace moka {

class RangeAllocator {
 public:
  // Allocates, and returns the start address, or zero if no free range is that large.
  uintptr_t take(size_t bytes);
  // Adds a range to the free ones. It may be new, or one that take() returned.
  void give(uintptr_t start, size_t bytes);

  // Maps the start of each free range to its size.
  const std::map<uintptr_t, size_t>& freeRanges() const { return byStart_; }
  size_t freeBytes() const { return freeBytes_; }
  // Whether take(bytes) would be served by a range other than the largest.
  bool hasSmallerRangeFor(size_t bytes) const {
    return bySize_.size() > 1 && std::next(bySize_.rbegin())->first >= bytes;
  }
  size_t largestFreeBytes() const { return bySize_.empty() ? 0 : bySize_.rbegin()->first; }

 private:
  void insert(uintptr_t start, size_t bytes);
  void erase(uintptr_t start, size_t bytes);

  std::map<uintptr_t, size_t> byStart_;
  std::set<std::pair<size_t, uintptr_t>> bySize_;
  size_t freeBytes_ = 0;
};

}  // namespace moka
