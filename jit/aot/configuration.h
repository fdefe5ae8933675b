// Decides from the flags whether the cache is used, and sums up all that shapes the code of a whole run.
#pragma once

#include <string>
#include <vector>

#include "jit/aot/digest.h"
#include "runtime/base/result.h"

namespace moka::jit::aot {

// Fails, with the reason, if this run must not use the cache.
Checked<> checkIsWanted();

// Whether a debugger or a profiler needs more from compiled code than the cache keeps. That may begin at any time.
bool areToolsWatching();

// Covers what saved objects depend on: the build, the JDK's core classes, and the form of references and hashes.
Digest objectFormatDigest();

// Covers the build, the processor, the JDK, the form of references, and each flag that is not known to be harmless. The
// caller adds what lower layers cannot see. The well-known classes must be loaded.
Digest configurationDigest(const std::vector<std::string>& additions);

}  // namespace moka::jit::aot
