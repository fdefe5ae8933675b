// An old space that reuses the holes between its objects. Each hole is a filler, and is on the list for its size unless
// it is too small for a link. Only a sweep joins neighbouring holes.
#pragma once

#include <array>

#include "gc/mark_bitmap.h"

namespace moka::gc {

class FreeListSpace final : public OldSpace {
 public:
  // Makes holes of all that is unmarked, and lowers the top to the last marked object. Reads only the bitmap.
  void sweep(const MarkBitmap& bitmap);

  size_t holeBytes() const { return holeBytes_; }
  // Of the last sweep, in holes that few objects fit.
  size_t crumbBytes() const { return crumbBytes_; }

 private:
  struct Hole;
  static constexpr int kListCount = 64;

  std::span<char> takeHole(size_t least, size_t most) override;
  void addHole(std::span<char> memory) override;
  void forgetHoles() override;

  // Null if the memory is too small to list.
  Hole* makeHole(std::span<char> memory);
  Hole* unlinkFit(size_t bytes);

  std::array<Hole*, kListCount> lists_{};
  uint64_t nonEmptyLists_ = 0;
  size_t crumbBytes_ = 0;
};

}  // namespace moka::gc
