// Decides whether a frame that has passed the thread's stack limit overflows.
#pragma once

#include "runtime/thread/thread.h"

namespace moka {

// Throws StackOverflowError if the frame that reaches down to `bottom` does not fit.
Result<void> checkStack(Thread& self, const void* bottom);

}  // namespace moka
