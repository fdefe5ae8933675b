// The references that a thread holds, for the collector.
#pragma once

#include "runtime/object/roots.h"
#include "runtime/thread/thread.h"

namespace moka {

// Visits the references in the thread's handles, fields, locks and frames. The thread must be stopped, or be the
// caller.
void visitThreadRoots(Thread& thread, RootVisitor& visitor);

}  // namespace moka
