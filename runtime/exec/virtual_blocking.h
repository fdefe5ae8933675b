// Locking and waiting for Java code, where a virtual thread leaves its carrier instead of blocking it.
//
// C++ frames cannot leave with it. So these functions return at once when the thread unmounts, and the rest of the work
// is done by a Resumption. Their callers must have been called directly by the thread's top frame, and must do nothing
// more after the return. A thread that is not virtual, or is pinned, simply blocks.
#pragma once

#include "runtime/thread/thread.h"

namespace moka {

class Resumption;

// Takes the object's lock, and then calls `onceLocked`, which may be null.
using OnceLocked = void (*)(Thread& self, Handle object);
void enterOrUnmount(Thread& self, Handle object, OnceLocked onceLocked);

// Object.wait.
Result<void> waitOrUnmount(Thread& self, Handle object, int64_t millis);

// The monitor that a thread wants which was unmounted with this resumption. Null for null.
Monitor* monitorAwaitedIn(Resumption* resumption);

}  // namespace moka
