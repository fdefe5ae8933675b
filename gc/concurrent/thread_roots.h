// Visits roots for the concurrent collector.
#pragma once

#include "gc/concurrent/regions.h"
#include "runtime/code/object_stack.h"
#include "runtime/object/roots.h"
#include "runtime/thread/thread.h"

namespace moka::gc {

// Passes on the slots that do not hold null.
template <typename Visit>
struct VisitorOf final : RootVisitor {
  explicit VisitorOf(Visit visit) : action(visit) {}
  void visit(Object** slot) override {
    if (*slot != nullptr) action(slot);
  }
  Visit action;
};

// Replaces each of a thread's roots with update(root), and notes the lowest rank among the results.
void updateRootsOf(Thread& thread, const auto& update) {
  Rank lowest = kOldRank;
  VisitorOf visitor([&](Object** slot) { lowest = std::min(lowest, rankOf(*slot = update(*slot))); });
  object_stack::visitRoots(thread, visitor);
  thread.gc.lowestRank = lowest;
}

}  // namespace moka::gc
