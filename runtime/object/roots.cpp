#include "runtime/object/roots.h"

#include <algorithm>

#include "runtime/base/low_memory.h"
#include "runtime/object/heap.h"

namespace moka {

// Aligned to its size, so that a slot finds its chunk.
struct RootSet::Chunk {
  static constexpr size_t kSize = 256;

  bool mayHoldYoung;
  Object* slots[kSize / 8 - 1];

  static Chunk* of(Object** slot) { return reinterpret_cast<Chunk*>(reinterpret_cast<uintptr_t>(slot) & ~(kSize - 1)); }
};

namespace {

struct Registry {
  std::mutex mutex;
  std::vector<RootSet*> sets[2];
  Arena chunks;
};

// Never destroyed, like the sets: other threads run on while the process exits.
Registry& registry() {
  static auto* instance = new Registry;
  return *instance;
}

}  // namespace

RootSet::RootSet(Strength strength) {
  std::lock_guard lock(registry().mutex);
  registry().sets[static_cast<int>(strength)].push_back(this);
}

Object** RootSet::add(Object* object) {
  std::lock_guard lock(mutex_);
  if (free_.empty()) {
    chunks_.push_back(static_cast<Chunk*>(registry().chunks.allocate(Chunk::kSize, Chunk::kSize)));
    for (Object*& slot : chunks_.back()->slots) free_.push_back(&slot);
  }
  Object** slot = free_.back();
  free_.pop_back();
  store(slot, object);
  return slot;
}

void RootSet::release(Object** slot) {
  std::lock_guard lock(mutex_);
  *slot = nullptr;
  free_.push_back(slot);
}

bool RootSet::contains(Object** slot) {
  std::lock_guard lock(mutex_);
  return std::ranges::find(chunks_, Chunk::of(slot)) != chunks_.end();
}

void RootSet::store(Object** slot, Object* object) {
  std::atomic_ref(*slot).store(object, std::memory_order_release);
  Chunk::of(slot)->mayHoldYoung = true;
}

void RootSet::visitAll(Strength strength, bool youngOnly, RootVisitor& visitor) {
  std::lock_guard lock(registry().mutex);
  for (RootSet* set : registry().sets[static_cast<int>(strength)]) {
    for (Chunk* chunk : set->chunks_) {
      if (youngOnly && !chunk->mayHoldYoung) continue;
      chunk->mayHoldYoung = false;
      for (Object*& slot : chunk->slots) {
        if (slot == nullptr) continue;
        visitor.visit(&slot);
        if (heap::isYoung(slot)) chunk->mayHoldYoung = true;
      }
    }
  }
}

RootSet& globalRoots() {
  static auto* set = new RootSet(Strength::Strong);
  return *set;
}

RootSet& weakRoots() {
  static auto* set = new RootSet(Strength::Weak);
  return *set;
}

}  // namespace moka
