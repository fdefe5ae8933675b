#include "gc/concurrent/gaps.h"

#include <bit>
#include <cstring>

namespace moka::gc {
namespace {

// A smaller gap is not worth listing. Only emptying its region brings it back.
constexpr size_t kSmallestListed = 64;
// Small objects prefer gaps of at least this size, in which several stay together.
constexpr size_t kSmallestPreferred = 256;
constexpr int kListsPerDoubling = 4;
constexpr int kSizeBits = heap::kRegionShift;  // In an entry, which counts words.

// The last list all of whose gaps are at most this large.
int listBelow(size_t bytes) {
  int shift = std::bit_width(bytes / kListsPerDoubling) - 1;
  int doublings = std::bit_width(bytes / kSmallestListed) - 1;
  return doublings * kListsPerDoubling + static_cast<int>(bytes >> shift) - kListsPerDoubling;
}

// A bit for each list all of whose gaps can hold this many bytes.
uint64_t listsHolding(size_t bytes) { return UINT64_MAX << (bytes <= kSmallestListed ? 0 : listBelow(bytes - 1) + 1); }

uint64_t entryFor(std::span<char> gap) {
  return reinterpret_cast<uintptr_t>(gap.data()) / Object::kAlignment << kSizeBits | gap.size() / Object::kAlignment;
}

std::span<char> gapIn(uint64_t entry) {
  return {reinterpret_cast<char*>((entry >> kSizeBits) * Object::kAlignment),
          entry % (1 << kSizeBits) * Object::kAlignment};
}

}  // namespace

std::span<char> Gaps::take(size_t bytes, size_t mostUsedRegions) {
  if (std::span<char> gap = takeListed(bytes); !gap.empty()) return gap;
  char* region = regions_.take(1, mostUsedRegions);
  if (region == nullptr) return {};
  regions_.makeOld(region, 1);
  return {region, kRegionBytes};
}

std::span<char> Gaps::takeListed(size_t bytes) {
  constexpr size_t kPrefetchDistance = 2;
  std::lock_guard lock(mutex_);
  while (uint64_t fitting = nonEmptyLists_ & listsHolding(bytes)) {
    uint64_t preferred = fitting & listsHolding(kSmallestPreferred);
    int index = preferred != 0 ? std::countr_zero(preferred) : std::bit_width(fitting) - 1;
    List& list = lists_[index];
    std::span<char> gap = gapIn(list[--list.size]);
    if (list.size == 0) nonEmptyLists_ &= ~(uint64_t{1} << index);
    if (rankOf(gap.data()) != kOldRank) continue;  // It was withdrawn.
    if (list.size >= kPrefetchDistance) __builtin_prefetch(gapIn(list[list.size - kPrefetchDistance]).data(), 1);
    Region& region = regions_.at(gap.data());
    region.gapBytes -= gap.size();
    region.usedBytes += gap.size();
    bytes_.store(bytes_ - gap.size(), std::memory_order_relaxed);
    return gap;
  }
  return {};
}

void Gaps::add(std::span<char> memory) {
  if (memory.empty()) return;
  if (flags::StressGC != 0 || flags::StressConcurrentGC) std::memset(memory.data(), kPoison, memory.size());
  fillers_.writeFiller(memory);
  std::lock_guard lock(mutex_);
  Region& region = regions_.at(memory.data());
  region.usedBytes -= memory.size();
  if (memory.size() < kSmallestListed || rankOf(memory.data()) != kOldRank) return;
  int index = listBelow(memory.size());
  List& list = lists_[index];
  if (list.size == list.blocks.size() * List::kBlockEntries)
    list.blocks.push_back(std::make_unique_for_overwrite<List::Block>());
  list[list.size++] = entryFor(memory);
  nonEmptyLists_ |= uint64_t{1} << index;
  region.gapBytes += memory.size();
  bytes_.store(bytes_ + memory.size(), std::memory_order_relaxed);
}

void Gaps::clear() {
  for (List& list : lists_) list.size = 0;
  nonEmptyLists_ = 0;
  bytes_ = 0;
}

bool Gaps::trim() {
  constexpr int kMostBlocksAtOnce = 64;
  int freed = 0;
  for (List& list : lists_) {
    for (; list.blocks.size() > list.size / List::kBlockEntries + 1 && freed < kMostBlocksAtOnce; freed++)
      list.blocks.pop_back();
  }
  return freed != 0;
}

}  // namespace moka::gc
