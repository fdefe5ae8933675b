// Marking is a depth-first trace. The work stack holds objects that were unmarked when a reference to them was found. A
// popped object is prefetched, and then waits in a short queue so that its header has time to arrive in the cache. Only
// then is it marked, since marking all its words needs its size.
#include "gc/marking.h"

#include <array>
#include <deque>

#include "gc/object_slots.h"
#include "gc/reference_processor.h"
#include "runtime/link/unloading.h"

namespace moka::gc {
namespace {

constexpr unsigned kQueueLength = 16;
constexpr int kTypicalObjectBytes = 32;

// What the workers of one marking have in common.
struct Marking {
  const WorldStopped& world;
  MarkBitmap& bitmap;
  Workers& workers;
  const int64_t softIdleMillis;
  Claims roots{};
  ClassTracer classes{world};
};

template <typename Encoding, bool kIsShared>
class alignas(kCacheLine) Marker final : public Tracer {
  using Slot = typename Encoding::Slot;

 public:
  Marker(Marking& marking, int worker)
      : references(marking.softIdleMillis),
        marking_(marking),
        bitmap_(marking.bitmap),
        worker_(worker),
        stack_(marking.workers.stack(worker)) {}

  void work() {
    updateRoots(marking_.world, Strength::Strong, Extent::WholeHeap, marking_.roots,
                [this](Object* root) { return keepAlive(root); });
    do {
      drainWithClasses();
      pushed_ = marking_.workers.steal(worker_);
    } while (pushed_ != 0);
  }

  ReferenceProcessor references;

 private:
  Object* survivorOf(Object* object) override { return bitmap_.isMarked(object) ? object : nullptr; }

  Object* keepAlive(Object* object) override {
    if (bitmap_.isMarked(object)) return object;
    pushRoot(object);
    drainWithClasses();
    return object;
  }

  void pushRoot(Object* object) { stack_[pushed_++] = reinterpret_cast<WorkItem>(object); }

  // Traces everything on the stack, including the roots of any classes that this reaches. A worker that causes new
  // class roots always looks for them again before it stops, so none is left untraced.
  void drainWithClasses() {
    drain(stack_ + std::exchange(pushed_, 0));
    while (marking_.classes.hasNewRoots()) {
      for (Object* root : marking_.classes.takeNewRoots()) pushRoot(root);
      drain(stack_ + std::exchange(pushed_, 0));
    }
  }

  // Keeps alive the unloadable classes that the object refers to, such as its own.
  void traceClasses(Object* object, const Class* klass) {
    const Class*& known = tracedClasses_[lowAddress(klass) / kCacheLine % tracedClasses_.size()];
    if (known != klass && marking_.classes.trace(object)) known = klass;
  }

  void drain(WorkItem* top) {
    WorkItem* bottom = stack_;
    MarkBitmap& bitmap = bitmap_;
    auto push = [&](Slot * slot) __attribute__((always_inline)) {
      Object* target = Encoding::load(slot);
      if (target != nullptr && !bitmap.isMarked(target)) *top++ = reinterpret_cast<WorkItem>(target);
    };
    Object* queue[kQueueLength];
    for (unsigned taken = 0, queued = 0;;) {
      while (top != bottom && queued - taken < kQueueLength) {
        WorkItem item = *--top;
        if ((item & kSliceTag) != 0) [[unlikely]] {
          pushSlice<Slot>(item, push);
          continue;
        }
        Object* next = queue[queued++ % kQueueLength] = reinterpret_cast<Object*>(item);
        __builtin_prefetch(next);
        __builtin_prefetch(next->address(kTypicalObjectBytes - 1));
      }
      if (taken == queued) return;
      Object* object = queue[taken++ % kQueueLength];
      if (kIsShared && taken % Workers::kItemsPerOffer == 0) bottom = marking_.workers.share(worker_, bottom, top);

      const Class* klass = object->klass();
      if (!bitmap.mark<kIsShared>(object, objectSize(object, klass))) continue;
      pushStrongSlots<Slot>(object, klass, top, push);
      if (klass->leadsToClasses) [[unlikely]]
        traceClasses(object, klass);
      if (klass->kind == ClassKind::Reference) [[unlikely]] {
        Slot* referent = referentSlot<Slot>(object);
        if (*referent != 0 && !references.discover(object)) push(referent);
      }
    }
  }

  Marking& marking_;
  MarkBitmap& bitmap_;
  const int worker_;
  WorkItem* const stack_;
  size_t pushed_ = 0;  // The number of items on the stack while drain() is not running.
  // A cache of the classes whose instances need no further call of ClassTracer::trace().
  std::array<const Class*, 509> tracedClasses_{};
};

template <typename Marker>
void markWith(Marking& marking) {
  std::deque<Marker> markers;
  for (int worker = 0; worker < marking.workers.count(); worker++) markers.emplace_back(marking, worker);
  marking.workers.run([&](int worker) { markers[worker].work(); });
  for (size_t worker = 1; worker < markers.size(); worker++) markers[0].references.absorb(markers[worker].references);
  markers[0].references.process(marking.world, markers[0]);
}

}  // namespace

void markLiveObjects(const WorldStopped& world, MarkBitmap& bitmap, Workers& workers, int64_t softIdleMillis) {
  Marking marking{world, bitmap, workers, softIdleMillis};
  marking.classes.traceRunningCode(world);
  withEncodingAndSharing(workers, [&]<typename Encoding, bool kIsShared>(Encoding, std::bool_constant<kIsShared>) {
    markWith<Marker<Encoding, kIsShared>>(marking);
  });
  updateRoots(world, Strength::Weak, Extent::WholeHeap,
              [&](Object* object) { return bitmap.isMarked(object) ? object : nullptr; });
  marking.classes.finish(world, [&](const Object* object) { return bitmap.isMarked(object); });
  workers.trimStacks();
}

}  // namespace moka::gc
