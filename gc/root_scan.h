// The roots of a collection. The world is stopped.
#pragma once

#include "runtime/code/object_stack.h"
#include "runtime/object/roots.h"
#include "runtime/thread/threads.h"

namespace moka::gc {

enum class Extent : uint8_t { Young, WholeHeap };

// Replaces each root that is not null with update(root).
template <typename Update>
void updateRoots(Strength strength, Extent extent, Update update) {
  struct Visitor final : RootVisitor {
    explicit Visitor(Update& update) : update(update) {}
    void visit(Object** slot) override {
      if (*slot != nullptr) *slot = update(*slot);
    }
    Update& update;
  } visitor(update);

  RootSet::visitAll(strength, extent == Extent::Young, visitor);
  if (strength != Strength::Strong) return;
  for (Thread* thread : threads::all()) object_stack::visitRoots(*thread, visitor);
}

}  // namespace moka::gc
