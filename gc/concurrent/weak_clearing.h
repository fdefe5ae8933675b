// Clears the References and weak roots whose objects a concurrent marking has found dead. Each function does a bounded
// part while the program runs, and returns false if nothing was left. Meanwhile CollectorHooks::isDying() hides those
// objects from the program, and no object is marked.
#pragma once

#include "gc/concurrent/concurrent_marker.h"

namespace moka::gc {

class WeakClearing {
 public:
  WeakClearing(RegionHeap& heap, ConcurrentMarker& marker) : heap_(heap), marker_(marker) {}

  // This one is for the end of marking. It forgets the final references whose referents have been marked by now.
  bool siftFinal();
  bool mayHaveFinalizers() const { return !maybeDue_.empty() || !marker_.discovered.final.empty(); }

  bool clearWeak() { return clearSome(marker_.discovered.weak); }
  // Decides whose finalizers are due. All are found before any referent is marked, so that objects that refer to each
  // other are finalized together.
  bool findDueFinalizers();

  // These come once those referents have been marked.
  bool handOverFinalizers();
  bool clearPhantom() { return clearSome(marker_.discovered.phantom); }
  // It also logs the roots, of any strength, that refer into batches.
  bool clearRoots();

  // Old and unmarked. While marking goes on, that only means "not found yet".
  bool isDead(const Object* object) const { return rankOf(object) != kYoungRank && !heap_.marks->isMarked(object); }

 private:
  bool clearSome(ObjectBlocks& references);
  std::vector<Object*> takeWithDeadReferents(ObjectBlocks& references, bool& wasAny);

  RegionHeap& heap_;
  ConcurrentMarker& marker_;
  ObjectBlocks maybeDue_;
  ObjectBlocks due_;
  size_t rootPosition_ = 0;
};

}  // namespace moka::gc
