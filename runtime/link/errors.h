// Finds the classes of the errors in runtime/thread/raise.h, and throws the exceptions whose messages several places
// share.
#pragma once

#include "runtime/thread/raise.h"

namespace moka {

// Returns the class of an error, and loads it the first time.
Result<Class*> errorClass(Thread& self, Error error);
// Whether an exception is pending that is an instance of the error's class.
bool pendingExceptionIs(Thread& self, Error error);

// These throw the exceptions of single bytecodes, so that every tier gives the same message.
Thrown raiseIndexOutOfBounds(Thread& self, int32_t index, int32_t length);
Thrown raiseClassCast(Thread& self, Class* actual, Class* expected);
Thrown raiseArrayStore(Thread& self, Class* actual);
Thrown raiseDivisionByZero(Thread& self);
Thrown raiseNotImplemented(Thread& self, Class* receiver, Class* interface);

// Initialises the classes of the commonest errors and makes the reserve errors. Called once System.initPhase1 has run.
Result<void> prepareErrors(Thread& self);

}  // namespace moka
