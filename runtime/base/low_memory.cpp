// Maps low memory in regions, and divides the regions into the chunks from which arenas allocate.
#include "runtime/base/low_memory.h"

#include <sys/mman.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <utility>

#include "runtime/base/arena_pages.h"
#include "runtime/base/basic_type.h"
#include "runtime/base/check.h"
#include "runtime/base/range_allocator.h"

namespace moka {
namespace {

constexpr size_t kPageSize = 4096;
constexpr size_t kHugePageSize = size_t{2} << 20;
constexpr size_t kRegionSize = size_t{4} << 20;
// The classes that every program loads fill about this much. As huge pages it costs 3 page faults in place of 1,500.
constexpr size_t kFirstRegionSize = size_t{6} << 20;
constexpr size_t kChunkGranule = 256;
constexpr size_t kMinChunkSize = 1024;
constexpr size_t kLeastBytesToReturn = size_t{64} << 10;
constexpr size_t kMaxChunkSize = size_t{128} << 10;

// Leaves room below for the image and the heap of a program that embeds the VM and is not position-independent.
constexpr uintptr_t kLowMemoryStart = uintptr_t{128} << 20;

Mutex reservationMutex(LockRank::Leaf);  // Guards nextAddress.
uintptr_t nextAddress = kLowMemoryStart;

Mutex regionMutex(LockRank::ArenaRegions);  // Guards freeMemory().
std::atomic<size_t> largestFreeBytes = 0;
std::atomic<bool> isArenaPage[kLowMemoryEnd / kPageSize];
std::atomic<size_t> arenaBytes = 0;
std::atomic<size_t> reclaimableArenaBytes = 0;

// The mapped ranges that belong to no arena. They hold only zeroes, since an arena clears its chunks as it frees them.
RangeAllocator& freeMemory() {
  static RangeAllocator ranges;
  return ranges;
}

// Maps more regions until there is a free range of this size. Adjacent regions merge into one range. Returns false if
// low memory is used up. The caller holds regionMutex.
bool growUntilFree(size_t bytes) {
  while (freeMemory().largestFreeBytes() < bytes) {
    static bool isFirst = true;
    size_t size = alignUp(bytes - freeMemory().largestFreeBytes(), kRegionSize);
    if (std::exchange(isFirst, false)) size = std::max(size, kFirstRegionSize);
    void* region = reserveLowMemory(size, false);
    if (region == nullptr) return false;
    for (std::atomic<bool>& page : std::span(isArenaPage).subspan(lowAddress(region) / kPageSize, size / kPageSize)) {
      page.store(true, std::memory_order_release);
    }
    freeMemory().give(reinterpret_cast<uintptr_t>(region), size);
    largestFreeBytes = freeMemory().largestFreeBytes();
  }
  return true;
}

}  // namespace

bool liesInArenaPages(const void* start, size_t bytes) {
  auto first = reinterpret_cast<uintptr_t>(start);
  return first <= kLowMemoryEnd - bytes && isArenaPage[first / kPageSize] &&
         isArenaPage[(first + bytes - 1) / kPageSize];
}

void* reserveLowMemory(size_t bytes, bool executable) {
  bytes = alignUp(bytes, kPageSize);
  int protection = PROT_READ | PROT_WRITE | (executable ? PROT_EXEC : 0);
  std::lock_guard lock(reservationMutex);
  nextAddress = std::max(nextAddress, kLowMemoryStart + flags::StressAddressShift);
  for (uintptr_t address = nextAddress; address + bytes <= kLowMemoryEnd; address += kRegionSize) {
    void* memory = mmap(reinterpret_cast<void*>(address), bytes, protection,
                        MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_FIXED_NOREPLACE, -1, 0);
    if (memory == MAP_FAILED && errno != EEXIST) break;
    if (memory == MAP_FAILED) continue;
    if (reinterpret_cast<uintptr_t>(memory) != address) {  // Old kernels take the address only as a hint.
      munmap(memory, bytes);
      continue;
    }
    nextAddress = alignUp(address + bytes, kHugePageSize);
    // A large program's code and classes are spread over more small pages than the processor's TLBs can hold.
    madvise(memory, bytes, MADV_HUGEPAGE);
    return memory;
  }
  return nullptr;
}

// The destructor needs freeMemory(). Making that first lets it outlive a static arena, where statics are destroyed.
Arena::Arena(bool isReclaimable) : isReclaimable_(isReclaimable) { freeMemory(); }

Arena::~Arena() {
  for (std::span<char> chunk : chunks_) std::ranges::fill(chunk, 0);
  std::lock_guard lock(regionMutex);
  for (std::span<char> chunk : chunks_) freeMemory().give(reinterpret_cast<uintptr_t>(chunk.data()), chunk.size());
  largestFreeBytes = freeMemory().largestFreeBytes();
  arenaBytes -= bytes_;
  if (isReclaimable_) reclaimableArenaBytes -= bytes_;
}

uintptr_t Arena::takeChunk(size_t bytes) {
  std::lock_guard lock(regionMutex);
  if (!growUntilFree(bytes)) fatal("the memory for class metadata, below 2 GB, is used up");
  uintptr_t start = freeMemory().take(bytes);
  largestFreeBytes = freeMemory().largestFreeBytes();
  chunks_.emplace_back(reinterpret_cast<char*>(start), bytes);
  bytes_ += bytes;
  arenaBytes += bytes;
  if (isReclaimable_) reclaimableArenaBytes += bytes;
  return start;
}

// Allocates from the current chunk, or takes a new one. A new chunk is a quarter of the arena's size so far, so that an
// arena with one small class wastes little. A large request gets a chunk of its own size.
void* Arena::allocate(size_t bytes, size_t alignment) {
  std::lock_guard lock(mutex_);
  uintptr_t start = alignUp(top_, alignment);
  if (start + bytes > end_ || top_ == 0) {
    MOKA_CHECK(alignment <= kChunkGranule);
    size_t usual = std::clamp(bytes_ / 4, kMinChunkSize, kMaxChunkSize);
    size_t size = alignUp(bytes > usual / 2 ? bytes : usual, kChunkGranule);
    start = takeChunk(size);
    // Keep the old chunk as the current one if it has more room left than the new.
    if (size - bytes < end_ - top_) return reinterpret_cast<void*>(start);
    end_ = start + size;
  }
  top_ = start + bytes;
  return reinterpret_cast<void*>(start);
}

std::string_view Arena::copy(std::string_view text) {
  auto* bytes = static_cast<char*>(allocate(text.size() + 1, 1));
  text.copy(bytes, text.size());
  return {bytes, text.size()};
}

size_t Arena::totalBytes() { return arenaBytes; }
size_t Arena::reclaimableBytes() { return reclaimableArenaBytes; }

bool Arena::hasFreePiece(size_t bytes) {
  if (largestFreeBytes >= bytes) return true;
  std::lock_guard lock(regionMutex);
  return growUntilFree(bytes);
}

bool Arena::hasHole(size_t bytes) {
  std::lock_guard lock(regionMutex);
  return freeMemory().hasSmallerRangeFor(bytes);
}

void Arena::returnFreePages() {
  std::lock_guard lock(regionMutex);
  for (auto [start, bytes] : freeMemory().freeRanges()) {
    if (bytes < kLeastBytesToReturn) continue;
    uintptr_t first = alignUp(start, kPageSize);
    madvise(reinterpret_cast<void*>(first), (start + bytes - first) / kPageSize * kPageSize, MADV_DONTNEED);
  }
}

}  // namespace moka
