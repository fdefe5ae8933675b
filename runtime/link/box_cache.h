// Reads the caches from which valueOf() of Character, Short, Integer and Long returns shared boxes.
#pragma once

#include "runtime/object/class.h"

namespace moka {

struct BoxCache {
  Object* boxes = nullptr;  // The cache's array. Null until the JDK has filled it.
  int32_t lowest = 0;

  static BoxCache of(const Class* box);  // Returns the cache of a box class. Never reaches a safepoint.

  // Returns the shared box for a value, or null if the value is outside the cache. `boxes` must not be null.
  Object* find(int64_t value) const;
};

}  // namespace moka
