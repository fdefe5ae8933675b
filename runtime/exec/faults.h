// Hardware faults. A null check in compiled code resumes at its handler, and an access to a truncated mapped file
// becomes an InternalError. Any other goes to the handler of native code. If there is none, it is a crash
// of the VM: see crash_report.h.
#pragma once

#include <csignal>

#include "runtime/base/event.h"

namespace moka {

// No thread of the VM blocks these, and Java code cannot handle them.
inline constexpr int kFaultSignals[] = {SIGSEGV, SIGBUS, SIGILL, SIGFPE};

void installFaultHandlers();

// An access to an unmapped address, announced from the signal handler. A listener that maps memory there sets
// `isMappedNow`, and the access is then repeated.
inline constinit Event<void* /*address*/, bool& /*isMappedNow*/> unmappedAccess;

// Runs a function that owns nothing and never safepoints. False if it was cut short by a bus error.
bool survivesBusError(void (*function)(void* argument), void* argument);

template <typename Function>
bool survivesBusError(Function function) {
  return survivesBusError([](void* argument) { (*static_cast<Function*>(argument))(); }, &function);
}

}  // namespace moka
