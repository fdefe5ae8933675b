// Finds the monitor of an inflated object by the object's identity hash.
//
// Invariant: an object's mark says "inflated" only while its monitor is in the table. Monitors leave the table, and
// outgrown arrays of slots are freed, only while the world is stopped. So looking one up takes no lock.
#pragma once

#include "runtime/base/rules.h"
#include "runtime/thread/monitor.h"

namespace moka {

class MonitorTable {
 public:
  // Returns the monitor of an object, which must be inflated.
  static Monitor& find(Object* object) {
    uint32_t hash = object->mark.load() >> mark::kHashShift;
    Slots& slots = *slots_.load(std::memory_order_acquire);
    for (;; hash++) {
      Monitor* monitor = slots[hash & (slots.size() - 1)].load(std::memory_order_acquire);
      if (monitor->object() == object) return *monitor;
    }
  }

  // Returns the object's monitor, and inflates the object if it has none. It must already have an identity hash.
  static Monitor& findOrAdd(Object* object);
  // Returns every monitor. The result is valid only until the next safepoint, which could free the idle ones.
  static std::vector<Monitor*> all(const NoSafepointScope& still);
  // Looks at up to `most` monitors, frees those that no thread holds or waits for, and marks their objects as unlocked.
  static void deflateIdle(const WorldStopped& world, size_t most);

 private:
  // Open addressing, at most half full. The size is a power of two.
  using Slots = std::vector<std::atomic<Monitor*>>;

  static void insert(Slots& slots, Monitor* monitor);
  static void erase(Slots& slots, Monitor* monitor);
  static void rebuild();

  static inline std::atomic<Slots*> slots_;
  static inline std::vector<Slots*> outgrown_;
};

}  // namespace moka
