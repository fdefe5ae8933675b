// monitorenter and monitorexit, and the lock of a synchronized method.
#pragma once

#include "jit/frontend/method_parser.h"

namespace moka::jit {

// The object is not null. A frame that is deoptimised while it waits for the lock goes on at `resumeBci`.
void lockObject(MethodParser& parser, Node* object, int resumeBci);
// Traps unless the object is the one locked last: only the interpreter releases locks out of order.
void parseMonitorExit(MethodParser& parser);
// Does nothing unless the method is synchronized.
void unlockMethod(MethodParser& parser);

}  // namespace moka::jit
