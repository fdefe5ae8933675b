// The -XX flags that say when code moves up a level. They have HotSpot's names, in which tier 3 is the first compiled
// code and tier 4 the best. jit/policy/thresholds.h spreads them over Moka's levels.
#pragma once

#include "runtime/base/flags.h"

namespace moka::flags {

// clang-format off
#define MOKA_THRESHOLD_FLAGS(X) \
  X(Int, Tier3InvocationThreshold, 200, "Interpreted calls before a method is compiled") \
  X(Int, Tier3BackEdgeThreshold, 2'000, "Interpreted loop turns before a method is compiled") \
  X(Int, Tier4InvocationThreshold, 16'500, "Calls at levels 2 and 3 together before a method goes to level 4") \
  X(Int, Tier4BackEdgeThreshold, 115'000, "Loop turns at levels 2 and 3 together before a method goes to level 4") \
  X(Int, CompileThreshold, 5'200, "Interpreted calls before compiling, with -XX:-TieredCompilation or only level 1")
// clang-format on

#define X(type, name, value, help) inline type name = value;
MOKA_THRESHOLD_FLAGS(X)
#undef X

// As in HotSpot, CompileThreshold counts only where a method is compiled once.
inline bool hasOneCompiledLevel() { return !TieredCompilation || TieredStopAtLevel == 1; }

}  // namespace moka::flags
