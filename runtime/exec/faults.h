// The handlers of hardware faults. An implicit null check in compiled code resumes at its handler, and an access to a
// truncated mapped file becomes an InternalError. Any other fault goes to the handler that native code has installed.
// If there is none, the VM has crashed: see crash_report.h.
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

// Runs a function, and returns false if a bus error cut it short. The function is left by a long jump, so it must need
// no destructors, and must not reach a safepoint.
bool survivesBusError(void (*function)(void* argument), void* argument);

template <typename Function>
bool survivesBusError(Function function) {
  return survivesBusError([](void* argument) { (*static_cast<Function*>(argument))(); }, &function);
}

}  // namespace moka
