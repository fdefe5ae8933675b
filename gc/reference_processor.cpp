#include "gc/reference_processor.h"

#include "runtime/base/log.h"
#include "runtime/object/heap.h"
#include "runtime/object/well_known.h"

namespace moka::gc {
namespace {

int64_t& softClock() { return classes.SoftReference->mirror()->at<int64_t>(offsets.SoftReference_clock); }

Object* referentOf(Object* reference) { return heap::load(reference, offsets.Reference_referent); }

}  // namespace

ReferenceKind ReferenceProcessor::treatmentOf(Object* reference, int64_t softIdleMillis) {
  ReferenceKind kind = reference->klass()->referenceKind;
  if (kind == ReferenceKind::Soft) {
    bool isKept = softIdleMillis == kKeepSoft ||
                  (softIdleMillis != kClearSoft &&
                   softClock() - reference->at<int64_t>(offsets.SoftReference_timestamp) <= softIdleMillis);
    return isKept ? ReferenceKind::None : ReferenceKind::Weak;
  }
  bool isFinalizerDue = kind == ReferenceKind::Final && heap::load(reference, offsets.Reference_next) != nullptr;
  return isFinalizerDue ? ReferenceKind::None : kind;
}

bool ReferenceProcessor::discover(Object* reference) {
  ReferenceKind kind = treatmentOf(reference, softIdleMillis_);
  if (kind == ReferenceKind::None) return false;
  (kind == ReferenceKind::Weak ? weak_ : kind == ReferenceKind::Final ? final_ : phantom_).push_back(reference);
  return true;
}

void ReferenceProcessor::absorb(const ReferenceProcessor& other) {
  weak_.insert(weak_.end(), other.weak_.begin(), other.weak_.end());
  final_.insert(final_.end(), other.final_.begin(), other.final_.end());
  phantom_.insert(phantom_.end(), other.phantom_.begin(), other.phantom_.end());
}

void ReferenceProcessor::clearDead(std::vector<Object*>& references, Tracer& tracer) {
  for (Object* reference : std::exchange(references, {})) {
    Object* survivor = tracer.survivorOf(referentOf(reference));
    heap::store(reference, offsets.Reference_referent, survivor);
    if (survivor == nullptr) pending_references::push(reference);
  }
}

// Queues the dead referents of final references for finalization, and keeps them alive until then. It finds all the
// dead ones before it revives any, so that objects that refer to each other are finalized together.
void ReferenceProcessor::finalizeDead(Tracer& tracer) {
  std::vector<Object*> references = std::exchange(final_, {});
  for (Object* reference : references) {
    if (tracer.survivorOf(referentOf(reference)) != nullptr) continue;
    heap::store(reference, offsets.Reference_next, reference);
    pending_references::push(reference);
  }
  for (Object* reference : references) {
    heap::store(reference, offsets.Reference_referent, tracer.keepAlive(referentOf(reference)));
  }
}

void ReferenceProcessor::process(const WorldStopped& /*world*/, Tracer& tracer) {
  while (!weak_.empty() || !final_.empty()) {
    clearDead(weak_, tracer);
    finalizeDead(tracer);
  }
  clearDead(phantom_, tracer);
}

void ReferenceProcessor::advanceSoftClock() {
  // With a tiny heap, a collection can happen before SoftReference is loaded.
  if (offsets.SoftReference_clock != 0 && classes.SoftReference->mirror()) softClock() = log::uptimeNanos() / 1'000'000;
}

}  // namespace moka::gc
