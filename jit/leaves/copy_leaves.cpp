#include "jit/leaves/copy_leaves.h"

#include <algorithm>
#include <atomic>
#include <bit>
#include <cstring>

#include "jit/leaves/array_leaves.h"
#include "jit/leaves/native_memory.h"
#include "runtime/heap/array_copy.h"
#include "runtime/object/class.h"
#include "runtime/object/heap.h"

namespace moka::jit::leaves {
namespace {

// Copies between kWidth and 2 * kWidth bytes, as the first and the last kWidth of them. Both are read before either is
// written, so the ranges may overlap.
template <size_t kWidth>
void copyEnds(char* to, const char* from, size_t bytes) {
  using Chunk [[gnu::vector_size(kWidth), gnu::aligned(1)]] = char;
  Chunk first = *reinterpret_cast<const Chunk*>(from);
  Chunk last = *reinterpret_cast<const Chunk*>(from + bytes - kWidth);
  *reinterpret_cast<Chunk*>(to) = first;
  *reinterpret_cast<Chunk*>(to + bytes - kWidth) = last;
}

constexpr size_t kLongestShortCopy = 32;

// Copies bytes as heap::copyElements does, without splitting an element. Short copies are done inline, as a call would
// double their cost.
[[gnu::always_inline]] inline void copyBytes(char* to, const char* from, size_t bytes) {
  if (bytes > kLongestShortCopy) return heap::copyElements(to, from, bytes);
  if (bytes >= 16) return copyEnds<16>(to, from, bytes);
  if (bytes >= 8) return copyEnds<8>(to, from, bytes);
  if (bytes >= 4) return copyEnds<4>(to, from, bytes);
  if (bytes >= 2) return copyEnds<2>(to, from, bytes);
  if (bytes == 1) *to = *from;
}

char* elementAt(Object* array, int32_t index, int shift) { return array->elements<char>() + (size_t(index) << shift); }

// Whether the ranges are within bounds, and short enough to copy without a poll.
[[gnu::always_inline]] inline bool mayCopy(Object* source, int32_t from, Object* destination, int32_t to,
                                           int32_t length, int shift) {
  return isWithin(from, length, source->length()) && isWithin(to, length, destination->length()) &&
         size_t(length) << shift <= heap::geometry.bytesBetweenPolls;
}

[[gnu::always_inline]] inline bool copyRange(Object* source, int32_t from, Object* destination, int32_t to,
                                             int32_t length, int shift) {
  if (!mayCopy(source, from, destination, to, length, shift)) return false;
  copyBytes(elementAt(destination, to, shift), elementAt(source, from, shift), size_t(length) << shift);
  return true;
}

template <int kShift>
int32_t copyPrimitives(Object* source, int32_t from, Object* destination, int32_t to, int32_t length) {
  return source != nullptr && destination != nullptr && copyRange(source, from, destination, to, length, kShift);
}

// Copies references until one is no instance of `element`, and returns whether all were. Neighbours mostly have one
// class, which is then tested once.
template <typename Reference, bool kNeedsBarrier>
bool copyInstances(const Reference* from, Reference* to, int32_t length, Class* element) {
  int shift = sizeof(Reference) == sizeof(Object*) ? 0 : heap::geometry.shift;
  uint32_t passed = lowAddress(element);
#pragma GCC unroll 4
  for (int32_t i = 0; i < length; i++) {
    Reference bits = __atomic_load_n(from + i, __ATOMIC_RELAXED);
    auto* value = reinterpret_cast<Object*>(uintptr_t{bits} << shift);
    if (bits != 0 && value->classWord != passed) [[unlikely]] {
      if (!value->klass()->isSubtypeOf(element)) return false;
      passed = value->classWord;
    }
    if (kNeedsBarrier) heap::beforeStore(to + i, value);
    __atomic_store_n(to + i, bits, __ATOMIC_RELAXED);
  }
  return true;
}

template <typename Reference>
bool copyWithStoreChecks(Object* source, int32_t from, Object* destination, int32_t to, int32_t length) {
  if (!mayCopy(source, from, destination, to, length, std::countr_zero(sizeof(Reference)))) return false;
  auto copy = heap::usesRanks() && !heap::isYoung(destination) ? copyInstances<Reference, true>
                                                               : copyInstances<Reference, false>;
  Reference* first = destination->elements<Reference>() + to;
  bool copiedAll = copy(source->elements<Reference>() + from, first, length, destination->klass()->element);
  heap::markCards(first, length * sizeof(Reference));
  return copiedAll;
}

// Orders the stores that filled a new object before the later store that hands it to another thread. Without this, a
// racing reader could see whatever a dead object left in that memory.
void publishContents() { std::atomic_thread_fence(std::memory_order_release); }

template <int kShift, bool kHoldsReferences = false>
void fillWithCopy(Object* source, int32_t from, Object* fresh) {
  size_t bytes = size_t(fresh->length()) << kShift;
  size_t copied = std::min(bytes, size_t(source->length() - from) << kShift);
  if (kHoldsReferences && !heap::isYoung(fresh)) {  // The VM made it, and so it is zeroed.
    heap::copyReferences(fresh->elements<char>(), elementAt(source, from, kShift), copied);
  } else {
    copyBytes(fresh->elements<char>(), elementAt(source, from, kShift), copied);
  }
  if (copied < bytes) std::memset(fresh->elements<char>() + copied, 0, bytes - copied);
  publishContents();
}

int shiftOf(BasicType element) { return std::countr_zero<unsigned>(heap::sizeOf(element)); }

}  // namespace

int32_t arraycopy(Object* source, int32_t from, Object* destination, int32_t to, int32_t length) {
  if (source == nullptr || destination == nullptr) return 0;
  Class* klass = source->klass();
  bool holdsReferences = klass->kind == ClassKind::ReferenceArray;
  if (klass != destination->klass()) {
    if (!holdsReferences || destination->klass()->kind != ClassKind::ReferenceArray) return 0;
    auto copyChecked = heap::geometry.compressed ? copyWithStoreChecks<uint32_t> : copyWithStoreChecks<uint64_t>;
    if (!klass->isSubtypeOf(destination->klass())) return copyChecked(source, from, destination, to, length);
  }
  if (!klass->isArray()) return 0;
  int shift = klass->elementShift;
  if (!holdsReferences || heap::isYoung(destination)) return copyRange(source, from, destination, to, length, shift);
  size_t bytes = size_t(length) << shift;
  if (!mayCopy(source, from, destination, to, length, shift) || bytes > referenceBytesBetweenPolls()) return 0;
  heap::copyReferences(elementAt(destination, to, shift), elementAt(source, from, shift), bytes);
  return 1;
}

ArrayCopy arraycopyOf(BasicType element) {
  constexpr ArrayCopy kByShift[] = {copyPrimitives<0>, copyPrimitives<1>, copyPrimitives<2>, copyPrimitives<3>};
  return kByShift[shiftOf(element)];
}

FillWithCopy fillWithCopyOf(BasicType element) {
  constexpr FillWithCopy kByShift[] = {fillWithCopy<0>, fillWithCopy<1>, fillWithCopy<2>, fillWithCopy<3>};
  if (element != BasicType::Reference) return kByShift[shiftOf(element)];
  return heap::geometry.compressed ? fillWithCopy<2, true> : fillWithCopy<3, true>;
}

void copyMemory(Object* source, int64_t from, Object* destination, int64_t to, int64_t bytes) {
  char* first = reinterpret_cast<char*>(reinterpret_cast<uintptr_t>(source) + from);
  char* target = reinterpret_cast<char*>(reinterpret_cast<uintptr_t>(destination) + to);
  // A short copy needs no protection, because the handler of bus errors can skip a faulting instruction of the VM's
  // own. A long one may run in the C library, where it cannot.
  if (size_t(bytes) <= kLongestShortCopy) return copyBytes(target, first, bytes);
  accessNativeMemory([=] { heap::copyElements(target, first, bytes); });
}

}  // namespace moka::jit::leaves
