#include "runtime/base/low_memory.h"

#include <sys/mman.h>

#include <algorithm>
#include <cstring>

#include "runtime/base/basic_type.h"
#include "runtime/base/check.h"

namespace moka {
namespace {

constexpr size_t kPageSize = 4096;
constexpr size_t kRegionSize = size_t{4} << 20;
constexpr size_t kMaxChunkSize = size_t{128} << 10;

// Leaves room below for the image and the heap of a program that embeds the VM and is not position-independent.
constexpr uintptr_t kLowMemoryStart = uintptr_t{128} << 20;

std::mutex reservationMutex;
std::atomic<uintptr_t> nextAddress = kLowMemoryStart;

std::mutex regionMutex;
uintptr_t regionTop = 0;
uintptr_t regionEnd = 0;
std::atomic<size_t> arenaBytes = 0;

uintptr_t takeChunk(size_t bytes) {
  std::lock_guard lock(regionMutex);
  if (bytes > regionEnd - regionTop) {
    size_t size = std::max(kRegionSize, alignUp(bytes, kPageSize));
    regionTop = reinterpret_cast<uintptr_t>(reserveLowMemory(size, false));
    if (regionTop == 0) fatal("the memory for class metadata, below 2 GB, is used up");
    regionEnd = regionTop + size;
  }
  arenaBytes += bytes;
  return std::exchange(regionTop, regionTop + bytes);
}

}  // namespace

void* reserveLowMemory(size_t bytes, bool executable) {
  bytes = alignUp(bytes, kPageSize);
  int protection = PROT_READ | PROT_WRITE | (executable ? PROT_EXEC : 0);
  std::lock_guard lock(reservationMutex);
  for (uintptr_t address = nextAddress; address + bytes <= kLowMemoryEnd; address += kRegionSize) {
    void* memory = mmap(reinterpret_cast<void*>(address), bytes, protection,
                        MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_FIXED_NOREPLACE, -1, 0);
    if (memory == MAP_FAILED) continue;
    nextAddress = address + bytes;
    return memory;
  }
  return nullptr;
}

void* Arena::allocate(size_t bytes, size_t alignment) {
  std::lock_guard lock(mutex_);
  uintptr_t start = alignUp(top_, alignment);
  if (start + bytes > end_ || top_ == 0) {
    size_t needed = alignUp(bytes + alignment, 8);
    if (needed > nextChunkSize_ / 2) return reinterpret_cast<void*>(alignUp(takeChunk(needed), alignment));
    top_ = takeChunk(nextChunkSize_);
    end_ = top_ + nextChunkSize_;
    nextChunkSize_ = std::min(2 * nextChunkSize_, kMaxChunkSize);
    start = alignUp(top_, alignment);
  }
  top_ = start + bytes;
  return reinterpret_cast<void*>(start);
}

std::string_view Arena::copy(std::string_view text) {
  auto* bytes = static_cast<char*>(allocate(text.size() + 1, 1));
  text.copy(bytes, text.size());
  return {bytes, text.size()};
}

// The margin is for what classes that are already loaded will still need.
bool Arena::hasRoomFor(size_t bytes) { return nextAddress + bytes + 16 * kRegionSize <= kLowMemoryEnd; }

size_t Arena::totalBytes() { return arenaBytes; }

}  // namespace moka
