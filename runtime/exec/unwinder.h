// Finding where a Java exception is handled, and releasing the locks of the frames that it leaves.
#pragma once

#include "runtime/code/frame.h"

namespace moka {

// Pops frames until one takes the pending exception, and returns the link through which to return to it. The
// exception stays pending.
FrameLink* unwind(Thread& self);

// Releases all that an ending interpreted frame has locked. Returns false unless that was exactly what it should
// hold: the lock of a synchronized method, and otherwise none.
bool releaseFrameLocks(Thread& self, InterpreterFrame& frame);

}  // namespace moka
