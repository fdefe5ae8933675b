#include "gc/eden_allocator.h"

#include "runtime/base/flags.h"

namespace moka::gc {
namespace {

constexpr size_t kDefaultTlab = size_t{4} << 10;
constexpr size_t kMaxTlab = kMegabyte;
constexpr size_t kTlabsPerEden = 16;
// A buffer with more than 1/32 of its size free is kept, and an object that does not fit is allocated outside it.
constexpr size_t kTlabWasteShare = 32;

size_t alignedDown(size_t bytes) { return bytes & ~size_t{Object::kAlignment - 1}; }

}  // namespace

void EdenAllocator::open(size_t capacity, size_t usable) {
  limit_ = eden_.bottom + usable;
  // No buffer may be larger than -XX:PretenureSizeThreshold, because compiled code allocates any object that fits in
  // the buffer without checking that threshold.
  size_t ceiling = flags::PretenureSizeThreshold != 0 ? flags::PretenureSizeThreshold : SIZE_MAX;
  ceiling = alignedDown(std::max(std::min(ceiling, capacity / 2), flags::kMinTlabSize));
  smallestBuffer_ = std::min(flags::TLABSize != 0 ? alignedDown(flags::TLABSize) : kDefaultTlab, ceiling);
  size_t adapted = flags::ResizeTLAB ? std::min(alignUp(capacity / kTlabsPerEden, kDefaultTlab), kMaxTlab) : 0;
  largestBuffer_ = std::clamp(adapted, smallestBuffer_, ceiling);
}

void* EdenAllocator::allocate(Tlab& tlab, size_t bytes) {
  size_t left = tlab.end - tlab.top;
  if (bytes <= left) return std::exchange(tlab.top, tlab.top + bytes);
  if (!flags::UseTLAB || left > tlab.nextSize / kTlabWasteShare) {
    char* memory = eden_.takeBelow(limit_, bytes, bytes).data();
    if (memory != nullptr) tlab.retiredBytes += bytes;
    return memory;
  }
  tlab.nextSize = std::clamp(2 * tlab.nextSize, smallestBuffer_, largestBuffer_);
  std::span<char> buffer = eden_.takeBelow(limit_, bytes, bytes + tlab.nextSize);
  if (buffer.empty()) return nullptr;
  retire(tlab);
  tlab.start = buffer.data();
  tlab.top = tlab.start + bytes;
  tlab.end = tlab.start + buffer.size();
  return tlab.start;
}

void EdenAllocator::retire(Tlab& tlab) const {
  fillRest(tlab);
  tlab.retiredBytes = tlab.allocatedBytes();
  tlab.start = tlab.top = tlab.end = nullptr;
}

void EdenAllocator::retireForCollection(Tlab& tlab) const {
  retire(tlab);
  tlab.nextSize = alignedDown(tlab.nextSize / 2);
}

}  // namespace moka::gc
