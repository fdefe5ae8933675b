// Visits and updates the roots of a collection: the root sets and the threads' stacks.
#pragma once

#include "gc/workers.h"
#include "runtime/code/object_stack.h"
#include "runtime/object/roots.h"
#include "runtime/thread/threads.h"

namespace moka::gc {

enum class Extent : uint8_t { Young, WholeHeap };

// Replaces each root that is not null with update(root). Workers that pass the same `claims` divide the work: one of
// them takes all the root sets, and each thread's stack goes to one of them.
template <typename Update>
void updateRoots(const WorldStopped& world, Strength strength, Extent extent, Claims& claims, Update update) {
  struct Visitor final : RootVisitor {
    explicit Visitor(Update& update) : update(update) {}
    void visit(Object** slot) override {
      if (*slot != nullptr) *slot = update(*slot);
    }
    Update& update;
  } visitor(update);

  std::span<Thread* const> stacks = strength == Strength::Strong ? threads::all(world) : std::span<Thread* const>();
  claims.forEachClaimed(1 + stacks.size(), [&](size_t part) {
    if (part == 0) {
      RootSet::visitAll(world, strength, extent == Extent::Young, visitor);
    } else {
      object_stack::visitRoots(*stacks[part - 1], visitor);
    }
  });
}

template <typename Update>
void updateRoots(const WorldStopped& world, Strength strength, Extent extent, Update update) {
  Claims all;
  updateRoots(world, strength, extent, all, update);
}

}  // namespace moka::gc
