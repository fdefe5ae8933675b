// The classes of the errors in runtime/thread/raise.h, and the messages that several places share.
#pragma once

#include "runtime/thread/raise.h"

namespace moka {

Result<Class*> errorClass(Thread& self, Error error);
bool pendingExceptionIs(Thread& self, Error error);

// The exceptions of single bytecodes, with the same message in every tier.
Thrown raiseIndexOutOfBounds(Thread& self, int32_t index, int32_t length);
Thrown raiseClassCast(Thread& self, Class* actual, Class* expected);
Thrown raiseArrayStore(Thread& self, Class* actual);
Thrown raiseDivisionByZero(Thread& self);
Thrown raiseNotImplemented(Thread& self, Class* receiver, Class* interface);

// Initialises the classes of the commonest errors and makes the reserve errors. Called once System.initPhase1 has run.
Result<void> prepareErrors(Thread& self);

}  // namespace moka
