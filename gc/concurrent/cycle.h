// One collection of the old generation, as a series of phases. Within a phase, one thread at a time calls step() while
// the program runs. A pause leads from one phase to the next, so that no other thread is in the middle of a barrier.
//
//   Idle ─► Marking ─► ClearingWeak ─► Finalizing ─► ClearingAll ─► Sweeping ─► Moving ─► Ending ─► Idle
//              └─────── no finalizer is due ────────────┘
#pragma once

#include <optional>

#include "gc/concurrent/batches.h"
#include "gc/concurrent/weak_clearing.h"

namespace moka::gc {

class Cycle {
 public:
  enum class Phase : uint8_t {
    Idle,
    Marking,
    ClearingWeak,  // Soft and weak references, which must be cleared before a finalizer's object is revived.
    Finalizing,    // Marks those objects.
    ClearingAll,   // The remaining references, and the weak roots.
    Sweeping,      // Turns what is unmarked into gaps and free regions.
    Moving,        // Young pauses empty the batches.
    Ending,        // Clears the marks.
  };
  enum class Need : uint8_t { MoreSteps, Patience, Pause, YoungPause, Nothing };

  Cycle(RegionHeap& heap, int64_t batchNanos) : batches(heap, batchNanos), heap_(heap) {}

  Phase phase() const { return phase_; }
  bool isMarking() const { return phase_ == Phase::Marking || phase_ == Phase::Finalizing; }
  // Whether every live old object is marked.
  bool hasMarkedAll() const { return phase_ >= Phase::ClearingAll && phase_ <= Phase::Moving; }

  struct Plan {
    int64_t softIdleMillis;
    size_t bytesToCompact;
    bool unloadsAll;  // Even if that frees too little to be worth a longer pause.
  };
  // The young generation must be empty.
  void begin(const WorldStopped& world, const Plan& plan);
  // Does a bounded piece of work without a safepoint, and says what the cycle needs next.
  Need step();
  // The pause that step() has asked for. Marking goes on if it cannot be completed by the deadline. All threads' stores
  // must have been handed over.
  void advance(const WorldStopped& world, int64_t deadlineNanos);
  std::string_view titleOfPause() const;
  // Call it after each young pause.
  void endIfMoved(const WorldStopped& world);
  // For a full collection, which takes over in any phase.
  void cancel(const WorldStopped& world);
  // Does the rest of the clearing and the sweep, if they have begun.
  void finishSweep(const WorldStopped& world);

  bool isDying(Object* object, Weakness weakness) const;
  // Takes in what a thread's write barrier has recorded.
  void absorb(std::span<const RecordedStore> stores);

  // It exists from the start of a cycle until its sweep.
  ConcurrentMarker* marker() { return marker_ ? &*marker_ : nullptr; }
  // Null once the classes that stay are decided.
  ClassTracer* classes() { return heap_.regions.isMarking() ? &marker_->classes : nullptr; }
  size_t markedBytes() const { return marker_ ? marker_->markedBytes() : markedBytes_; }
  // Code that keeps dead classes loaded, and must be invalidated.
  std::vector<CompiledMethod*> takeDoomedCode() { return std::exchange(doomedCode_, {}); }

  Batches batches;

 private:
  Need stepMarking();
  bool traceCode();
  bool completeMarking(const WorldStopped& world, int64_t deadlineNanos);
  void endMarking(const WorldStopped& world);
  void beginSweep();
  bool sweepSome();
  void sweep(char* start);
  bool clearSomeMarks();

  RegionHeap& heap_;
  std::atomic<Phase> phase_ = Phase::Idle;
  std::optional<MarkBitmap> marks_;
  std::optional<ConcurrentMarker> marker_;
  std::optional<WeakClearing> clearing_;
  std::vector<CompiledMethod*> doomedCode_;
  bool unloadsAll_ = false;
  size_t markedBytes_ = 0;
  char* cursor_ = nullptr;  // Sweeping and Ending have done the regions from here on.
};

}  // namespace moka::gc
