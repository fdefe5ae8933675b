// The references that a thread holds, for the collector.
#pragma once

#include "runtime/object/roots.h"
#include "runtime/thread/thread.h"

namespace moka {

// Its handles, its own fields, its locks and its frames. The thread is stopped, or is the caller.
void visitThreadRoots(Thread& thread, RootVisitor& visitor);

}  // namespace moka
