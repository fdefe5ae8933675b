// The boxes that valueOf() of Character, Short, Integer and Long shares.
#pragma once

#include "runtime/object/class.h"

namespace moka {

struct BoxCache {
  Object* boxes = nullptr;  // An array. Null until the library has filled it.
  int32_t lowest = 0;

  static BoxCache of(const Class* box);  // Never safepoints.

  Object* find(int64_t value) const;
};

}  // namespace moka
