#include "runtime/object/roots.h"

#include <algorithm>
#include <deque>
#include <memory_resource>

#include "runtime/base/low_memory.h"
#include "runtime/base/mutex.h"
#include "runtime/object/collector_hooks.h"
#include "runtime/object/heap.h"

namespace moka {

// A block of root slots. It is aligned to its size, so the chunk can be found from the address of a slot.
struct RootChunk {
  static constexpr size_t kSize = 256;

  // If set, the chunk is on one of the registry's `withYoung` lists, even if no set owns it.
  std::atomic<bool> mayHoldYoung;
  bool isWeak;
  bool isLow;
  Strength strength;  // Of the set that has it, or last had it.
  RootChunk* nextWithYoung;
  Object* slots[kSize / 8 - 2];

  static RootChunk* of(Object** slot) {
    return reinterpret_cast<RootChunk*>(reinterpret_cast<uintptr_t>(slot) & ~(kSize - 1));
  }
};
static_assert(sizeof(RootChunk) == RootChunk::kSize);

namespace {

struct Registry {
  Mutex mutex{LockRank::RootRegistry};
  std::vector<RootSet*> sets[3];  // By Strength.
  // The lists of chunks that may refer to young objects, indexed by RootChunk::isWeak. A young collection reads only
  // these, however many sets there are.
  std::atomic<RootChunk*> withYoung[2] = {};
  std::vector<RootChunk*> spare[2][2];  // Unused chunks, by isWeak and then by isLow.
  std::deque<RootChunk*> all;
  Arena lowChunks;
  std::pmr::monotonic_buffer_resource otherChunks;
};

Registry& registry() {
  static Registry& instance = *new Registry;  // Never destroyed: the collector may run while the process exits.
  return instance;
}

RootChunk* takeChunk(Strength strength, bool isLow) {
  bool isWeak = strength == Strength::Weak;
  std::lock_guard lock(registry().mutex);
  std::vector<RootChunk*>& spare = registry().spare[isWeak][isLow];
  if (spare.empty()) {
    void* memory = isLow ? registry().lowChunks.allocate(RootChunk::kSize, RootChunk::kSize)
                         : registry().otherChunks.allocate(RootChunk::kSize, RootChunk::kSize);
    return registry().all.emplace_back(new (memory) RootChunk{false, isWeak, isLow, strength, nullptr, {}});
  }
  RootChunk* chunk = spare.back();
  spare.pop_back();
  chunk->strength = strength;
  return chunk;
}

void noteYoung(RootChunk* chunk) {
  if (chunk->mayHoldYoung.load(std::memory_order_relaxed) || chunk->mayHoldYoung.exchange(true)) return;
  // The link can be set late, because the list is read only at a safepoint.
  chunk->nextWithYoung = registry().withYoung[chunk->isWeak].exchange(chunk);
}

// A concurrent marking may not have visited the slot yet, and must not lose what it held.
void overwrite(Object** slot, Object* object) {
  if (!RootChunk::of(slot)->isWeak) keepAlive(*slot);
  std::atomic_ref(*slot).store(object, std::memory_order_release);
}

void visitYoung(bool isWeak, RootVisitor& visitor) {
  for (RootChunk* next = registry().withYoung[isWeak].exchange(nullptr); next != nullptr;) {
    RootChunk* chunk = std::exchange(next, next->nextWithYoung);
    chunk->mayHoldYoung.store(false, std::memory_order_relaxed);
    for (Object*& slot : chunk->slots) {
      if (slot == nullptr) continue;
      visitor.visit(&slot);
      if (heap::isYoung(slot)) noteYoung(chunk);
    }
  }
}

}  // namespace

RootSet::RootSet(Strength strength) : strength_(strength) {
  std::lock_guard lock(registry().mutex);
  std::vector<RootSet*>& sets = registry().sets[static_cast<int>(strength)];
  index_ = sets.size();
  sets.push_back(this);
}

RootSet::~RootSet() {
  std::lock_guard lock(registry().mutex);
  std::vector<RootSet*>& sets = registry().sets[static_cast<int>(strength_)];
  sets[index_] = sets.back();
  sets[index_]->index_ = index_;
  sets.pop_back();
  for (RootChunk* chunk : chunks_) {
    for (Object*& slot : chunk->slots) overwrite(&slot, nullptr);
    registry().spare[chunk->isWeak][chunk->isLow].push_back(chunk);
  }
}

Object** RootSet::add(Object* object) { return add(object, true); }
Object** RootSet::addAnywhere(Object* object) { return add(object, false); }

Object** RootSet::add(Object* object, bool isLow) {
  std::lock_guard lock(mutex_);
  Supply& supply = supplies_[isLow];
  Object** slot = nullptr;
  if (!supply.released.empty()) {
    slot = supply.released.back();
    supply.released.pop_back();
  } else {
    if (supply.unusedSlots == 0) {
      supply.newest = chunks_.emplace_back(takeChunk(strength_, isLow));
      supply.unusedSlots = std::size(supply.newest->slots);
    }
    slot = &supply.newest->slots[--supply.unusedSlots];
  }
  store(slot, object);
  return slot;
}

void RootSet::release(Object** slot) {
  std::lock_guard lock(mutex_);
  overwrite(slot, nullptr);
  supplies_[RootChunk::of(slot)->isLow].released.push_back(slot);
}

bool RootSet::contains(Object** slot) {
  std::lock_guard lock(mutex_);
  if (chunkIndex_ == nullptr) chunkIndex_ = std::make_unique<std::unordered_set<RootChunk*>>();
  chunkIndex_->insert(chunks_.begin() + std::ssize(*chunkIndex_), chunks_.end());
  return chunkIndex_->contains(RootChunk::of(slot));
}

void RootSet::store(Object** slot, Object* object) {
  overwrite(slot, object);
  RootChunk* chunk = RootChunk::of(slot);
  if (collectorHooks != nullptr && !chunk->mayHoldYoung) collectorHooks->noteChangedRoots();
  noteYoung(chunk);
}

Strength RootSet::strengthOf(Object** slot) { return RootChunk::of(slot)->strength; }

std::vector<Object*> RootSet::contents() {
  std::vector<Object*> objects;
  std::lock_guard lock(mutex_);
  for (RootChunk* chunk : chunks_) std::ranges::remove_copy(chunk->slots, std::back_inserter(objects), nullptr);
  return objects;
}

bool RootSet::visitPart(size_t& position, RootVisitor& visitor) {
  constexpr size_t kChunksInPart = 128;
  std::lock_guard lock(registry().mutex);
  size_t end = std::min(position + kChunksInPart, registry().all.size());
  if (position == end) return false;
  for (; position < end; position++) {
    for (Object*& slot : registry().all[position]->slots) visitor.visit(&slot);
  }
  return true;
}

void RootSet::visit(const WorldStopped& /*world*/, RootVisitor& visitor) {
  for (RootChunk* chunk : chunks_) {
    for (Object*& slot : chunk->slots) {
      if (slot != nullptr) visitor.visit(&slot);
    }
  }
}

void RootSet::visitAll(const WorldStopped& world, Strength strength, bool youngOnly, RootVisitor& visitor) {
  if (youngOnly) return visitYoung(strength == Strength::Weak, visitor);
  std::unique_lock lock(registry().mutex);
  std::vector<RootSet*> sets = registry().sets[static_cast<int>(strength)];
  lock.unlock();
  for (RootSet* set : sets) set->visit(world, visitor);
}

RootSet& globalRoots() {
  static RootSet set(Strength::Strong);
  return set;
}

RootSet& weakRoots() {
  static RootSet set(Strength::Weak);
  return set;
}

}  // namespace moka
