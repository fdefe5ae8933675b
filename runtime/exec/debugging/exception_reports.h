// Reports the pending exception to a debugger. It is still pending afterwards.
#pragma once

#include "runtime/thread/thread.h"

namespace moka::debugging {

// Reports that the top frame throws it. It looks ahead for the handler, so that the debugger can stop at an uncaught
// exception while all the frames are still there.
void reportThrow(Thread& self);

// Reports that the top frame, which is at the start of a handler, has caught it.
void reportCatch(Thread& self);

}  // namespace moka::debugging
