// Finding where a Java exception is handled, and releasing the locks of the frames that it leaves.
#pragma once

#include "runtime/code/frame.h"

namespace moka {

// Pops frames until one takes the pending exception, and returns the link through which to return to it. The
// exception stays pending.
FrameLink* unwind(Thread& self);

// Releases every lock of an interpreted frame that is ending. Returns whether its locking was balanced: a synchronized
// method should hold exactly its own lock, and any other method none.
bool releaseFrameLocks(Thread& self, InterpreterFrame& frame);

}  // namespace moka
