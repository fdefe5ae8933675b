// The -XX flags of the collectors and of object layout. Few files read them, so they are apart from flags.h.
#pragma once

#include "runtime/base/flags.h"

namespace moka::flags {

// clang-format off
#define MOKA_HEAP_FLAGS(X) \
  X(Bool, UseSerialGC, true, "Accepted for compatibility: the one collector is serial") \
  X(Bool, PrintClassHistogram, false, "Follow the thread dump of SIGQUIT with the live objects of each class")
// clang-format on

#define X(type, name, value, help) inline type name = value;
MOKA_HEAP_FLAGS(X)
#undef X

}  // namespace moka::flags
