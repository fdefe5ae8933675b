// Decides which frame counts as the caller of a caller-sensitive method.
#pragma once

#include "runtime/object/method.h"

namespace moka::library {

// Whether the method belongs to reflection or to a method handle. Those only pass calls on, so the search for a caller
// skips their frames.
bool onlyForwards(const Method& method);

}  // namespace moka::library
