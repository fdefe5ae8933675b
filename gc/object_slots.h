// Iterates over the references in an object. The collectors are templates over the encoding of references, so they test
// for compression once in each collection rather than at each slot.
#pragma once

#include <algorithm>

#include "gc/workers.h"
#include "runtime/object/heap.h"
#include "runtime/object/roots.h"
#include "runtime/object/well_known.h"

namespace moka::gc {

// How a reference is stored in the heap: as its address shifted right by kShift, in a Word.
template <typename Word, int kShift>
struct Encoding {
  using Slot = Word;
  static Object* load(const Slot* slot) { return reinterpret_cast<Object*>(uintptr_t{*slot} << kShift); }
  static void store(Slot* slot, const Object* object) { *slot = reinterpret_cast<uintptr_t>(object) >> kShift; }
};

// Calls action with the heap's encoding.
template <typename Action>
void withEncoding(Action action) {
  if (!heap::geometry.compressed) return action(Encoding<uint64_t, 0>{});
  if (heap::geometry.shift == 0) {
    action(Encoding<uint32_t, 0>{});
  } else {
    action(Encoding<uint32_t, 3>{});
  }
}

// Calls action with the heap's encoding, and with a std::bool_constant of whether several workers share the heap.
template <typename Action>
void withEncodingAndSharing(const Workers& workers, Action action) {
  withEncoding([&](auto encoding) {
    if (workers.count() > 1) {
      action(encoding, std::true_type{});
    } else {
      action(encoding, std::false_type{});
    }
  });
}

// Calls visit(first, end) for each run of strong references, from the last to the first. A Reference's referent is
// left to the caller.
template <typename Slot, typename Visit>
[[gnu::always_inline]] inline void forEachRun(Object* object, const Class* klass, Visit visit) {
  auto visitAll = [&](std::span<const ReferenceRun> runs) __attribute__((always_inline)) {
    for (size_t i = runs.size(); i-- > 0;) {
      Slot* first = &object->at<Slot>(runs[i].offset);
      visit(first, first + runs[i].count);
    }
  };
  if (klass->kind <= ClassKind::Mirror) {
    visitAll(klass->references);
    if (klass->kind == ClassKind::Mirror) [[unlikely]]
      visitAll(classOfMirror(object)->staticReferences);
  } else if (klass->kind == ClassKind::ReferenceArray) {
    visit(object->elements<Slot>(), object->elements<Slot>() + object->length());
  }
}

// A long run of references, such as a large array, is pushed on the work stack as slices of this many slots. That keeps
// the stack short, and lets several workers share the array.
inline constexpr std::ptrdiff_t kSliceSlots = 256;
// Marks a work item as a slice. The other bits are the address of its first slot.
inline constexpr WorkItem kSliceTag = 1;

// Calls `push` for each strong reference of the object, except that the slices of a long run go straight on the stack.
// It works backwards, so that the slots are popped in field order.
template <typename Slot, typename Push>
[[gnu::always_inline]] inline void pushStrongSlots(Object* object, const Class* klass, WorkItem*& top, Push push) {
  forEachRun<Slot>(
      object, klass, [&](Slot * first, Slot * end) __attribute__((always_inline)) {
        while (end - first > kSliceSlots) [[unlikely]] {
            end -= kSliceSlots;
            *top++ = reinterpret_cast<WorkItem>(end) | kSliceTag;
          }
        while (end != first) push(--end);
      });
}

// Calls `push` for each slot of a slice, also backwards.
template <typename Slot, typename Push>
[[gnu::always_inline]] inline void pushSlice(WorkItem slice, Push push) {
  auto* first = reinterpret_cast<Slot*>(slice - kSliceTag);
  for (Slot* end = first + kSliceSlots; end != first;) push(--end);
}

template <typename Slot>
Slot* referentSlot(Object* reference) {
  return &reference->at<Slot>(offsets.Reference_referent);
}

// Calls visit(slot) for every reference in the object, including the referent of a Reference.
template <typename Slot, typename Visit>
void forEachSlot(Object* object, const Class* klass, Visit visit) {
  forEachRun<Slot>(object, klass, [&](Slot* first, Slot* end) {
    for (; first != end; first++) visit(first);
  });
  if (klass->kind == ClassKind::Reference) visit(referentSlot<Slot>(object));
}

}  // namespace moka::gc
