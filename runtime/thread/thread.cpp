#include "runtime/thread/thread.h"

#include <memory>

namespace moka {
namespace {

// Resets each part by destroying and constructing it. Assignment would not work for a part that holds atomics, or
// points into itself.
template <typename... Parts>
void reconstruct(Parts&... parts) {
  ((std::destroy_at(&parts), std::construct_at(&parts)), ...);
}

}  // namespace

void Thread::resetForReuse() {
  reconstruct(stackLimit, tlab, pendingException, javaThread, currentThread, stack, scopedValueCache,
              pollsUntilStressDeopt, gc, handles, jni, blocking, requests, debug, listing, transferBuffer, hashCount,
              isDaemon, isQuiet, raiseDepth, internalName);
  os = {.faultMemory = os.faultMemory};
}

}  // namespace moka
