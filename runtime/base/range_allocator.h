// Hands out parts of address ranges by best fit, and joins free neighbours. It never touches the memory.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <set>

namespace moka {

class RangeAllocator {
 public:
  // Returns zero if no free range is that large.
  uintptr_t take(size_t bytes);
  void give(uintptr_t start, size_t bytes);

  // The size of each, by its start.
  const std::map<uintptr_t, size_t>& freeRanges() const { return byStart_; }
  size_t freeBytes() const { return freeBytes_; }
  // Whether take() could leave the largest range alone.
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
