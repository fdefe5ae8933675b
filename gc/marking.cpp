#include "gc/marking.h"

#include "gc/object_slots.h"
#include "gc/reference_processor.h"
#include "runtime/link/unloading.h"

namespace moka::gc {
namespace {

template <typename Encoding>
class Marker final : Tracer, RootVisitor {
  using Slot = typename Encoding::Slot;

 public:
  Marker(Spaces& spaces, MarkBitmap& bitmap, int64_t softIdleMillis)
      : bitmap_(bitmap), stack_(spaces.workStack.start<Object*>()), references_(softIdleMillis) {}

  void run() {
    updateRoots(Strength::Strong, Extent::WholeHeap, [this](Object* object) { return keepAlive(object); });
    references_.process(*this, Extent::WholeHeap);
    classes_.finish([](const void* bitmap,
                       const Object* object) { return static_cast<const MarkBitmap*>(bitmap)->isMarked(object); },
                    &bitmap_);
  }

 private:
  Object* survivorOf(Object* object) override { return bitmap_.isMarked(object) ? object : nullptr; }

  Object* keepAlive(Object* root) override {
    markFrom(root);
    while (classes_.hasNewRoots()) classes_.visitNewRoots(*this);
    return root;
  }

  void visit(Object** slot) override { markFrom(*slot); }

  void markFrom(Object* root) {
    Object** top = stack_;
    auto push = [&](Slot * slot) __attribute__((always_inline)) {
      Object* target = Encoding::load(slot);
      if (target == nullptr || !bitmap_.markStart(target)) return;
      __builtin_prefetch(target);
      *top++ = target;
    };
    if (bitmap_.markStart(root)) *top++ = root;
    while (top != stack_) {
      Object* object = *--top;
      const Class* klass = object->klass();
      bitmap_.markWhole(object, objectSize(object, klass));
      forEachStrongSlot<Slot>(object, klass, push);
      if (klass->leadsToClasses) classes_.trace(object);
      if (klass->kind != ClassKind::Reference) continue;
      Slot* referent = referentSlot<Slot>(object);
      if (*referent != 0 && !references_.discover(object)) push(referent);
    }
  }

  MarkBitmap& bitmap_;
  Object** const stack_;
  ReferenceProcessor references_;
  ClassTracer classes_;
};

}  // namespace

void markLiveObjects(Spaces& spaces, MarkBitmap& bitmap, int64_t softIdleMillis) {
  withEncoding([&]<typename Encoding>(Encoding) { Marker<Encoding>(spaces, bitmap, softIdleMillis).run(); });
  spaces.workStack.discardFrom(0);
}

}  // namespace moka::gc
