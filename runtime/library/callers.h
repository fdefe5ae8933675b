// Who counts as the caller of a caller-sensitive method.
#pragma once

#include "runtime/object/method.h"

namespace moka::library {

// Reflection and method handles only pass calls on, and never count as a caller.
bool onlyForwards(const Method& method);

}  // namespace moka::library
