#include "runtime/object/write_barrier.h"

#include <cstring>

#include "runtime/object/class.h"
#include "runtime/object/collector_hooks.h"
#include "runtime/object/heap.h"

namespace moka::heap {

void markCards(const void* start, size_t bytes) {
  if (bytes == 0 || usesRanks() || isYoung(start)) return;
  uintptr_t first = reinterpret_cast<uintptr_t>(start) >> kCardShift;
  uintptr_t last = (reinterpret_cast<uintptr_t>(start) + bytes - 1) >> kCardShift;
  std::memset(barrier.cards + first, kDirtyCard, last - first + 1);
}

void recordStore(void* slot, Object* value) { collectorHooks->record({slot, loadSlot(slot), value}); }

void exemptFromBarrier(Object* fresh) {
  if (isYoung(fresh)) return;
  if (usesRanks()) return collectorHooks->examineLater(fresh);
  markCards(fresh, objectSize(fresh, fresh->klass()));
}

}  // namespace moka::heap
