#include "runtime/object/weak_reads.h"

#include "runtime/object/heap.h"
#include "runtime/object/well_known.h"

namespace moka::heap {
namespace {

Object* unlessDying(Object* object, Weakness weakness) {
  return isTracing && object != nullptr && collectorHooks->isDying(object, weakness) ? nullptr : object;
}

}  // namespace

// Marking links a soft or weak Reference to itself while it may have to clear it. Any other was made since, from an
// object that the program held. The link is read first, because clearing the referent comes before its removal.
Object* peekReferent(Object* reference) {
  bool isWeak = isTracing && load(reference, offsets.Reference_discovered) == reference;
  std::atomic_thread_fence(std::memory_order_acquire);
  return unlessDying(load(reference, offsets.Reference_referent), isWeak ? Weakness::Weak : Weakness::Phantom);
}

Object* peekWeakRoot(Object** slot) {
  return unlessDying(std::atomic_ref(*slot).load(std::memory_order_acquire), Weakness::Phantom);
}

Object* loadWeakRoot(Object** slot) {
  Object* object = peekWeakRoot(slot);
  keepAlive(object);
  return object;
}

Object* loadAnyField(Object* holder, int64_t offset) {
  if (!isTracing || offset != offsets.Reference_referent || holder->klass()->kind != ClassKind::Reference)
    return load(holder, offset);
  Object* referent = peekReferent(holder);
  keepAlive(referent);
  return referent;
}

}  // namespace moka::heap
