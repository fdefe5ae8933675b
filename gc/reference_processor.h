// Soft, weak, final and phantom references, and weak roots: what a trace leaves until all that is strong is found.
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
  // Reaches the object and all that it leads to, and returns its address.
  virtual Object* keepAlive(Object* object) = 0;

 protected:
  ~Tracer() = default;
};

class ReferenceProcessor {
 public:
  static constexpr int64_t kKeepSoft = INT64_MAX;
  static constexpr int64_t kClearSoft = -1;

  // A soft reference that has been idle for longer than this holds its referent weakly.
  explicit ReferenceProcessor(int64_t softIdleMillis) : softIdleMillis_(softIdleMillis) {}

  // For a reached Reference whose referent is not null. False if the trace must follow the referent itself.
  bool discover(Object* reference);

  // Takes over what another worker of the same trace has discovered.
  void absorb(const ReferenceProcessor& other);

  // Updates or clears each referent and weak root, and hands the cleared references to the JDK.
  void process(const WorldStopped& world, Tracer& tracer, Extent extent);

  // After each collection.
  static void advanceSoftClock();

 private:
  void clearDead(const WorldStopped& world, std::vector<Object*>& references, Tracer& tracer);
  void finalizeDead(const WorldStopped& world, Tracer& tracer);

  int64_t softIdleMillis_;
  std::vector<Object*> weak_;  // And soft.
  std::vector<Object*> final_;
  std::vector<Object*> phantom_;
};

}  // namespace moka::gc
