// An old space that allocates in the holes between its objects, using free lists by size. Each hole is formatted as a
// filler object. A hole that is too small for a link is on no list. Only a sweep merges neighbouring holes.
#pragma once

#include <array>

#include "gc/mark_bitmap.h"

namespace moka::gc {

class FreeListSpace final : public OldSpace {
 public:
  // Rebuilds the free lists from all unmarked memory, and lowers the top to the end of the last marked object. It reads
  // only the bitmap, never a dead object.
  void sweep(const MarkBitmap& bitmap);

  size_t holeBytes() const { return holeBytes_; }
  // The bytes that the last sweep found in crumbs: holes so small that few objects fit them.
  size_t crumbBytes() const { return crumbBytes_; }

 private:
  struct Hole;
  static constexpr int kListCount = 64;

  std::span<char> takeHole(size_t least, size_t most) override;
  void addHole(std::span<char> memory) override;
  void forgetHoles() override;

  // Formats the memory as a hole, which the caller must link into its list. Returns null if it is too small for a link.
  Hole* makeHole(std::span<char> memory);
  Hole* unlinkFit(size_t bytes);

  std::array<Hole*, kListCount> lists_{};
  uint64_t nonEmptyLists_ = 0;
  size_t crumbBytes_ = 0;
};

}  // namespace moka::gc
