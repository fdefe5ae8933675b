#include "gc/spaces.h"

#include "runtime/code/object_stack.h"

namespace moka::gc {
namespace {

constexpr uintptr_t kGigabyte = uintptr_t{1} << 30;
constexpr uintptr_t kLowestHeap = 2 * kGigabyte;  // Metadata and code are below.
constexpr int kAlignmentShift = 3;

}  // namespace

bool Spaces::reserveHeap(bool preferCompressed) {
  heap::Geometry& geometry = heap::geometry;
  for (uintptr_t start = kLowestHeap; preferCompressed && start + reservedBytes_ <= 32 * kGigabyte;
       start += kGigabyte) {
    if (!heap_.reserve(reservedBytes_, start)) continue;
    geometry.compressed = true;
    geometry.shift = start + reservedBytes_ <= 4 * kGigabyte ? 0 : kAlignmentShift;
    return true;
  }
  geometry.compressed = false;
  geometry.shift = 0;
  return heap_.reserve(reservedBytes_);
}

bool Spaces::reserve(size_t maxHeap, size_t maxEden, size_t maxSurvivor, bool preferCompressed) {
  maxHeap = alignUp(maxHeap, kHugePage);
  maxEden = alignUp(maxEden, kHugePage);
  maxSurvivor = alignUp(maxSurvivor + 1, kHugePage);
  reservedBytes_ = maxHeap + maxEden + 2 * maxSurvivor + object_stack::kReservedBytes;
  if (!reserveHeap(preferCompressed)) return false;
  heap_.preferHugePages(reservedBytes_ - object_stack::kReservedBytes);

  char* next = heap_.start();
  auto carve = [&](Space& space, size_t bytes) {
    space.bottom = space.top = next;
    space.end = next += bytes;
  };
  carve(old, maxHeap);
  carve(from, maxSurvivor);
  carve(eden, maxEden);
  carve(to, maxSurvivor);
  object_stack::useMemory(next);

  size_t blockCount = reservedBytes_ / kBlockBytes;
  size_t regionCount = reservedBytes_ / kRegionBytes;
  if (!old.reserveTables() || !cards_.reserve(reservedBytes_ / kCardBytes) ||
      !markBits.reserve(blockCount * sizeof(uint64_t)) || !overhangs.reserve(regionCount * sizeof(char*)) ||
      !blockOffsets.reserve(blockCount * sizeof(uint16_t)) ||
      !regionDestinations.reserve(regionCount * sizeof(char*))) {
    return false;
  }
  heap::barrier.cards = cards_.start<uint8_t>() - (reinterpret_cast<uintptr_t>(start()) >> heap::kCardShift);
  heap::barrier.youngStart = reinterpret_cast<uintptr_t>(old.end);
  heap::barrier.youngEnd = reinterpret_cast<uintptr_t>(next);
  return true;
}

void Spaces::forEachObject(const std::function<void(Object*)>& visit) {
  for (const Space* space : std::initializer_list<const Space*>{&old, &eden, &from, &to}) {
    // After a failed promotion, only the objects that failed are still alive in the spaces that were being emptied.
    // The others there have been copied, or are dead and may refer to ones that have been.
    uint64_t requiredBits = hasFailedPromotion && (space == &eden || space == &from) ? mark::kPromotionFailed : 0;
    for (char* next = space->bottom; next < space->top;) {
      auto* object = reinterpret_cast<Object*>(next);
      auto header = object->at<uint64_t>(0);
      bool isForwarded = (header & mark::kLockMask) == mark::kForwarded;
      if (isForwarded) object = reinterpret_cast<Object*>(header - mark::kForwarded);
      next += objectSize(object, object->klass());
      if (!isForwarded && (header & requiredBits) == requiredBits && !old.isFiller(object)) visit(object);
    }
  }
}

}  // namespace moka::gc
