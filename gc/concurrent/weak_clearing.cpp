#include "gc/concurrent/weak_clearing.h"

#include "gc/concurrent/thread_roots.h"
#include "runtime/object/well_known.h"

namespace moka::gc {
namespace {

Object* referentOf(Object* reference) { return heap::load(reference, offsets.Reference_referent); }

// Clears the referent, unless the program has done so. It must not use the write barrier, which would revive it.
bool takeReferent(Object* reference) {
  void* slot = reference->address(offsets.Reference_referent);
  if (heap::geometry.compressed) return static_cast<std::atomic<uint32_t>*>(slot)->exchange(0) != 0;
  return static_cast<std::atomic<Object*>*>(slot)->exchange(nullptr) != nullptr;
}

}  // namespace

std::vector<Object*> WeakClearing::takeWithDeadReferents(ObjectBlocks& references, bool& wasAny) {
  std::vector<Object*> block = marker_.takeBlock(references);
  wasAny = !block.empty();
  std::erase_if(block, [&](Object* reference) { return !isDead(referentOf(reference)); });
  return block;
}

bool WeakClearing::siftFinal() {
  bool wasAny = false;
  std::vector<Object*> block = takeWithDeadReferents(marker_.discovered.final, wasAny);
  if (!block.empty()) maybeDue_.push_back(std::move(block));
  return wasAny;
}

bool WeakClearing::findDueFinalizers() {
  if (siftFinal()) return true;
  bool wasAny = false;
  std::vector<Object*> block = takeWithDeadReferents(maybeDue_, wasAny);
  if (block.empty()) return wasAny;
  std::vector<Object*> referents;
  std::ranges::transform(block, std::back_inserter(referents), referentOf);
  std::erase(referents, nullptr);
  marker_.enqueue(std::move(referents));
  due_.push_back(std::move(block));
  return true;
}

bool WeakClearing::handOverFinalizers() {
  std::vector<Object*> block = marker_.takeBlock(due_);
  for (Object* reference : block) {
    heap::store(reference, offsets.Reference_next, reference);
    pending_references::push(reference);
  }
  pending_references::announce();
  return !block.empty();
}

bool WeakClearing::clearSome(ObjectBlocks& references) {
  std::vector<Object*> block = marker_.takeBlock(references);
  for (Object* reference : block) {
    if (isDead(referentOf(reference)) && takeReferent(reference)) {
      pending_references::push(reference);
    } else {
      heap::store(reference, offsets.Reference_discovered, nullptr);
    }
  }
  pending_references::announce();
  return !block.empty();
}

// The program may release a slot meanwhile, and use it anew.
bool WeakClearing::clearRoots() {
  SlotBlock toLog;
  VisitorOf visitor([&](Object** slot) {
    Object* object = std::atomic_ref(*slot);
    if (RootSet::strengthOf(slot) == Strength::Weak && isDead(object)) {
      std::atomic_ref(*slot).compare_exchange_strong(object, nullptr);
    } else {
      noteRoot(slot, object, toLog);
    }
  });
  bool wasAny = RootSet::visitPart(rootPosition_, visitor);
  heap_.logs.add(toLog);
  return wasAny;
}

}  // namespace moka::gc
