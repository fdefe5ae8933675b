// The C++ functions that the interpreter's templates call for slow or complex work. Each finds its operands in the top
// frame.
#pragma once

#include "runtime/code/frame.h"
#include "runtime/thread/thread.h"

namespace moka::interp {

inline InterpreterFrame& topFrame(Thread& self) { return InterpreterFrame::at(self.stack.lastFrame->callerFrame); }

// The slow path of a method's entry: checks for stack overflow, polls, prepares the method, and tells the tiering
// policy if it is hot. Returns true if the call should go to compiled code instead.
Result<bool> beginMethodSlowly(Thread& self);
void lockMethod(Thread& self);
Result<void> unlockMethod(Thread& self);
// Begins a body that an agent has given to Object's constructor.
Result<void> registerReceiverIfFinalizable(Thread& self);
Result<uint64_t> runNativeMethod(Thread& self);
uint64_t endNativeMethod(Thread& self, uint64_t result);  // The end of that, for a call that began without it.

// The slow path of a backward branch: polls, and tells the tiering policy if the loop is hot. Returns null to go on
// interpreting. For on-stack replacement it returns a buffer with the code's entry, then the locals and the locked
// objects.
Slot* takeBackEdgeSlowly(Thread& self);

// These replace the bytecode's operands by its result, and move sp and bcp past it.
Result<void> pushOtherConstant(Thread& self);
Result<void> createArray(Thread& self);
Result<void> enterMonitor(Thread& self);
Result<void> exitMonitor(Thread& self);

Result<Handle> createInstance(Thread& self);
// Selects the target of the present invoke for its receiver, with all the checks that may throw.
Result<Method*> selectChecked(Thread& self);
// Implements athrow.
Thrown throwFromStack(Thread& self);
Thrown throwNullPointer(Thread& self);
// Throws the error for a call whose target is abstract, conflicting or not public. `method` is null if the receiver
// lacks the interface.
Thrown throwUncallable(Thread& self, Method* method, Object* receiver);
Thrown throwIllegalOpcode(Thread& self);
// Does nothing itself. The stub that calls it then finds the exception that is already pending, and unwinds.
void throwPending(Thread& self);

// Returns the distance from a switch to the target for this key, and counts that case if the method has a profile. It
// reaches no safepoint.
int64_t switchDistance(Method* method, const uint8_t* bcp, int32_t key);

}  // namespace moka::interp
