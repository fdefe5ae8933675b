#include "gc/reference_processor.h"

#include "runtime/base/log.h"
#include "runtime/object/heap.h"
#include "runtime/object/well_known.h"

namespace moka::gc {
namespace {

int64_t& softClock() { return classes.SoftReference->mirror()->at<int64_t>(offsets.SoftReference_clock); }

Object* referentOf(Object* reference) { return heap::load(reference, offsets.Reference_referent); }

}  // namespace

bool ReferenceProcessor::discover(Object* reference) {
  switch (reference->klass()->referenceKind) {
    case ReferenceKind::None: return false;
    case ReferenceKind::Soft:
      if (softIdleMillis_ == kKeepSoft) return false;
      if (softIdleMillis_ != kClearSoft &&
          softClock() - reference->at<int64_t>(offsets.SoftReference_timestamp) <= softIdleMillis_) {
        return false;
      }
      [[fallthrough]];
    case ReferenceKind::Weak: weak_.push_back(reference); return true;
    case ReferenceKind::Final:
      if (heap::load(reference, offsets.Reference_next) != nullptr) return false;  // Its finalizer is already due.
      final_.push_back(reference);
      return true;
    case ReferenceKind::Phantom: phantom_.push_back(reference); return true;
  }
  return false;
}

void ReferenceProcessor::absorb(const ReferenceProcessor& other) {
  weak_.insert(weak_.end(), other.weak_.begin(), other.weak_.end());
  final_.insert(final_.end(), other.final_.begin(), other.final_.end());
  phantom_.insert(phantom_.end(), other.phantom_.begin(), other.phantom_.end());
}

void ReferenceProcessor::clearDead(const WorldStopped& world, std::vector<Object*>& references, Tracer& tracer) {
  for (Object* reference : std::exchange(references, {})) {
    Object* survivor = tracer.survivorOf(referentOf(reference));
    heap::store(reference, offsets.Reference_referent, survivor);
    if (survivor == nullptr) pending_references::push(world, reference);
  }
}

// Queues the dead referents of final references for finalization, and keeps them alive until then. It finds all the
// dead ones before it revives any, so that objects that refer to each other are finalized together.
void ReferenceProcessor::finalizeDead(const WorldStopped& world, Tracer& tracer) {
  std::vector<Object*> references = std::exchange(final_, {});
  for (Object* reference : references) {
    if (tracer.survivorOf(referentOf(reference)) != nullptr) continue;
    heap::store(reference, offsets.Reference_next, reference);
    pending_references::push(world, reference);
  }
  for (Object* reference : references) {
    heap::store(reference, offsets.Reference_referent, tracer.keepAlive(referentOf(reference)));
  }
}

void ReferenceProcessor::process(const WorldStopped& world, Tracer& tracer, Extent extent) {
  while (!weak_.empty() || !final_.empty()) {
    clearDead(world, weak_, tracer);
    finalizeDead(world, tracer);
  }
  clearDead(world, phantom_, tracer);
  updateRoots(world, Strength::Weak, extent, [&](Object* object) { return tracer.survivorOf(object); });
}

void ReferenceProcessor::advanceSoftClock() {
  // With a tiny heap, a collection can happen before SoftReference is loaded.
  if (offsets.SoftReference_clock != 0 && classes.SoftReference->mirror()) softClock() = log::uptimeNanos() / 1'000'000;
}

}  // namespace moka::gc
