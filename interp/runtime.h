// What the interpreter's templates leave to C++. Each function finds its operands in the top frame.
#pragma once

#include "runtime/code/frame.h"
#include "runtime/thread/thread.h"

namespace moka::interp {

inline InterpreterFrame& topFrame(Thread& self) { return InterpreterFrame::at(self.lastFrame->callerFrame); }

// Checks the stack, polls and counts. Returns true if the call should go to compiled code instead.
Result<bool> beginMethodSlowly(Thread& self);
void lockMethod(Thread& self);
Result<void> unlockMethod(Thread& self);
Result<uint64_t> runNativeMethod(Thread& self);

// Polls and counts. Returns null, or for on-stack replacement the code's entry followed by its argument's slots.
Slot* takeBackEdgeSlowly(Thread& self);

// These replace the bytecode's operands by its result, and move sp and bcp past it.
Result<void> pushOtherConstant(Thread& self);
Result<void> createArray(Thread& self);
Result<void> enterMonitor(Thread& self);
Result<void> exitMonitor(Thread& self);

Result<Handle> createInstance(Thread& self);
Result<Method*> selectChecked(Thread& self);
Thrown throwFromStack(Thread& self);
Thrown throwNullPointer(Thread& self);
Thrown throwUncallable(Thread& self, Method* method, Object* receiver);
Thrown throwIllegalOpcode(Thread& self);
void throwPending(Thread& self);

// A leaf: counts the case if there is a profile, and returns the distance to its target.
int64_t switchDistance(Method* method, const uint8_t* bcp, int32_t key);

}  // namespace moka::interp
