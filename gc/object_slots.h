// Where an object's references are. The collectors are templates over one of these encodings, chosen once per
// collection.
#pragma once

#include <algorithm>

#include "gc/workers.h"
#include "runtime/object/heap.h"
#include "runtime/object/roots.h"
#include "runtime/object/well_known.h"

namespace moka::gc {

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
  heap::geometry.shift == 0 ? action(Encoding<uint32_t, 0>{}) : action(Encoding<uint32_t, 3>{});
}

// Calls action with the heap's encoding, and with a std::bool_constant of whether several workers share the heap.
template <typename Action>
void withEncodingAndSharing(const Workers& workers, Action action) {
  withEncoding([&](auto encoding) {
    workers.count() > 1 ? action(encoding, std::true_type{}) : action(encoding, std::false_type{});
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

// A long run of references waits on a work stack in slices, which keeps the stack short and lets workers share it.
inline constexpr std::ptrdiff_t kSliceSlots = 256;
inline constexpr Task kSliceTag = 1;  // The rest of such a task is the address of its first slot.

// These two go backwards, so that what `push` puts on the stack comes off in field order.
template <typename Slot, typename Push>
[[gnu::always_inline]] inline void pushStrongSlots(Object* object, const Class* klass, Task*& top, Push push) {
  forEachRun<Slot>(
      object, klass, [&](Slot * first, Slot * end) __attribute__((always_inline)) {
        while (end - first > kSliceSlots) [[unlikely]]* top++ = reinterpret_cast<Task>(end -= kSliceSlots) | kSliceTag;
        while (end != first) push(--end);
      });
}

template <typename Slot, typename Push>
[[gnu::always_inline]] inline void pushSlice(Task slice, Push push) {
  auto* first = reinterpret_cast<Slot*>(slice - kSliceTag);
  for (Slot* end = first + kSliceSlots; end != first;) push(--end);
}

template <typename Slot>
Slot* referentSlot(Object* reference) {
  return &reference->at<Slot>(offsets.Reference_referent);
}

// With the referent.
template <typename Slot, typename Visit>
void forEachSlot(Object* object, const Class* klass, Visit visit) {
  forEachRun<Slot>(object, klass, [&](Slot* first, Slot* end) {
    for (; first != end; first++) visit(first);
  });
  if (klass->kind == ClassKind::Reference) visit(referentSlot<Slot>(object));
}

}  // namespace moka::gc
