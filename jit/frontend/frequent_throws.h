// -XX:+OmitStackTraceInFastThrow: a check that keeps failing in optimised code is compiled again, to throw one shared
// exception that has no message and no stack trace.
#pragma once

#include "runtime/link/errors.h"

namespace moka::jit {

// Counts a failed check, and has the code recompiled once it has failed often. The stub that is about to raise the
// exception calls this.
void countImplicitThrow(Thread& self, Error error);

// The root slot of the shared exception, or nullptr if no check has thrown this one often enough.
Object** sharedException(Error error);

}  // namespace moka::jit
