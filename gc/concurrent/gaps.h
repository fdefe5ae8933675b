// The free memory inside old regions, into which pauses promote objects. A gap is a filler, and those that are large
// enough are listed by size. The lists lie outside the heap, so that taking a gap need not wait for its memory.
#pragma once

#include <array>
#include <memory>

#include "gc/concurrent/regions.h"

namespace moka::gc {

class Gaps {
 public:
  Gaps(Regions& regions, const OldSpace& fillers) : regions_(regions), fillers_(fillers) {}

  // Takes a gap of at least this size, which is at most a region. It falls back on a free region, as long as no more
  // than `mostUsedRegions` are then in use. Returns an empty span if there is no room.
  std::span<char> take(size_t bytes, size_t mostUsedRegions);
  // Makes a gap of memory that was counted as used. It lies within one old region, and may be empty.
  void add(std::span<char> memory);

  // Stops handing out the gaps of a region, whose rank is about to be lowered.
  void withdraw(char* region) { bytes_ -= std::exchange(regions_.at(region).gapBytes, 0); }
  // Forgets all gaps, before a sweep finds them again.
  void clear();
  // Frees some of the memory that the lists no longer need. Returns false if there was none.
  bool trim();

  size_t bytes() const { return bytes_; }

 private:
  // A stack that never copies its entries, since that could take longer than a pause may.
  struct List {
    static constexpr size_t kBlockEntries = 2048;
    using Block = std::array<uint64_t, kBlockEntries>;

    uint64_t& operator[](size_t index) { return (*blocks[index / kBlockEntries])[index % kBlockEntries]; }

    std::vector<std::unique_ptr<Block>> blocks;
    size_t size = 0;
  };

  std::span<char> takeListed(size_t bytes);

  Regions& regions_;
  const OldSpace& fillers_;
  Mutex mutex_{LockRank::Collector};
  std::array<List, 64> lists_;
  uint64_t nonEmptyLists_ = 0;
  std::atomic<size_t> bytes_ = 0;
};

}  // namespace moka::gc
