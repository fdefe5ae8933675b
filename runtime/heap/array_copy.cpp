#include "runtime/heap/array_copy.h"

#include <algorithm>
#include <cstring>

#include "runtime/object/class.h"
#include "runtime/object/heap.h"
#include "runtime/thread/safepoint.h"

namespace moka {
namespace {

// Calls action(offset, bytes) for slices that make up `total` bytes.
void inSlices(Thread& self, size_t total, size_t sliceBytes, bool goesBackwards, const auto& action) {
  for (size_t done = 0; done < total;) {
    if (done != 0) pollSafepoint(self);
    size_t bytes = std::min(total - done, sliceBytes);
    action(goesBackwards ? total - done - bytes : done, bytes);
    done += bytes;
  }
}

}  // namespace

size_t referenceBytesBetweenPolls() { return heap::geometry.bytesBetweenPolls / 32; }

void copyArrayRange(Thread& self, Handle source, int32_t from, Handle target, int32_t to, int32_t count) {
  bool holdsReferences = source->klass()->kind == ClassKind::ReferenceArray;
  auto copy = holdsReferences ? heap::copyReferences : heap::copyElements;
  size_t sliceBytes = holdsReferences ? referenceBytesBetweenPolls() : heap::geometry.bytesBetweenPolls;
  auto bytesOf = [shift = source->klass()->elementShift](int32_t elements) { return size_t(elements) << shift; };
  inSlices(self, bytesOf(count), sliceBytes, to > from, [&](size_t offset, size_t bytes) {
    copy(target->elements<char>() + bytesOf(to) + offset, source->elements<char>() + bytesOf(from) + offset, bytes);
  });
}

void clearArray(Thread& self, Handle array) {
  size_t total = objectSize(array.get(), array->klass()) - Object::kElementsOffset;
  inSlices(self, total, heap::geometry.bytesBetweenPolls, false,
           [&](size_t offset, size_t bytes) { std::memset(array->elements<char>() + offset, 0, bytes); });
}

}  // namespace moka
