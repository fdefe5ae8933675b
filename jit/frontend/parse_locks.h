// monitorenter and monitorexit, and the lock of a synchronized method.
#pragma once

#include "jit/frontend/method_parser.h"

namespace moka::jit {

// Locks an object that is not null. If the frame is deoptimised while it waits for the lock, the interpreter resumes at
// `resumeBci`.
void lockObject(MethodParser& parser, Node* object, int resumeBci);
// Traps unless the object is the one locked last: only the interpreter releases locks out of order.
void parseMonitorExit(MethodParser& parser);
// Releases the lock of a synchronized method. Does nothing for any other.
void unlockMethod(MethodParser& parser);

}  // namespace moka::jit
