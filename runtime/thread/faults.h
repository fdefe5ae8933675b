// Hardware faults. A null check in compiled code resumes at its handler, and an access to a truncated mapped file
// becomes an InternalError. Any other goes to the handler of native code. If there is none, it is a crash
// of the VM, which gets a report with the Java stack and each frame's tier.
#pragma once

namespace moka {

void installFaultHandlers();

// Runs a function that owns nothing and never safepoints. False if it was cut short by a bus error.
bool survivesBusError(void (*function)(void* argument), void* argument);

}  // namespace moka
