// Processes soft, weak, final and phantom references. A trace only lists the references that it finds.
// Once it has reached all strongly reachable objects, this decides which referents have died.
#pragma once

#include <vector>

#include "gc/root_scan.h"
#include "runtime/object/class.h"

namespace moka::gc {

// What the processor asks of the trace in progress.
class Tracer {
 public:
  // The object's address after the trace, or null if the trace has not reached it.
  virtual Object* survivorOf(Object* object) = 0;
  // Traces the object and everything that it refers to, and returns the object's address after the trace.
  virtual Object* keepAlive(Object* object) = 0;

 protected:
  ~Tracer() = default;
};

class ReferenceProcessor {
 public:
  static constexpr int64_t kKeepSoft = INT64_MAX;
  static constexpr int64_t kClearSoft = -1;

  // A soft reference that has been unused for longer than `softIdleMillis` is treated as a weak one. The constants
  // above mean never and always.
  explicit ReferenceProcessor(int64_t softIdleMillis) : softIdleMillis_(softIdleMillis) {}

  // Lists a reachable Reference, whose referent is not null, for process(). Returns false if the referent is to be
  // treated as strong instead, in which case the caller must trace it.
  bool discover(Object* reference);

  // Takes over what another worker of the same trace has discovered.
  void absorb(const ReferenceProcessor& other);

  // Updates or clears each referent, and hands the cleared references to the JDK. The weak roots come after that.
  void process(const WorldStopped& world, Tracer& tracer);

  // How a trace must treat the Reference's referent: as Weak, Final or Phantom, or None if as strong.
  static ReferenceKind treatmentOf(Object* reference, int64_t softIdleMillis);

  // Sets SoftReference.clock, from which the JDK stamps each use of a soft reference. Call it after each collection.
  static void advanceSoftClock();

 private:
  static void clearDead(std::vector<Object*>& references, Tracer& tracer);
  void finalizeDead(Tracer& tracer);

  int64_t softIdleMillis_;
  std::vector<Object*> weak_;  // Weak references, and the soft ones that are treated as weak.
  std::vector<Object*> final_;
  std::vector<Object*> phantom_;
};

}  // namespace moka::gc
