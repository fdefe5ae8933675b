// The JDK's internal LiveStackFrame: a frame of a stack walk, with its locals, operands and locks.
#pragma once

#include "runtime/code/frame.h"
#include "runtime/thread/thread.h"

namespace moka::library {

// Gives a LiveStackFrameInfo the frame's values. It reads them all before it reaches a safepoint. As that interface
// allows, an object is null if escape analysis has kept it out of the heap, and so is a value that is no longer needed.
// The locks of a frozen frame are not listed.
Result<void> describeLiveFrame(Thread& self, const JavaFrames& frame, bool isFrozen, Handle info);

}  // namespace moka::library
