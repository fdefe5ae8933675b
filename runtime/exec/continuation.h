// Continuations, on which the JDK builds virtual threads.
//
// Continuation.enterSpecial calls into Java as any C++ code does, so a continuation's frames lie on top of an Entry
// frame. A yield copies them into a stack chunk and returns from that Entry frame. To continue, enterSpecial pushes a
// new one, on any thread, and copies them back above it.
#pragma once

#include "runtime/code/stack_chunk.h"

namespace moka::continuation {

// Why a continuation cannot yield. The JDK knows these numbers.
enum class Pin : int32_t { None = 0, CriticalSection = 2, NativeFrame = 3, Monitor = 4 };

// Runs the continuation from its start, or from where it has yielded, until it yields or ends.
Result<void> enter(Thread& self, Handle continuation, bool hasYielded, bool isVirtualThread);

// Prepares the innermost continuation for FramesToFreeze::freeze(), unless it is pinned.
Result<Pin> prepareToYield(Thread& self, FramesToFreeze& frames);

// Continuation.doYield. Unless it is pinned, the call returns only when the continuation is entered again.
Result<Pin> yield(Thread& self);

// Whether a yield up to the innermost continuation of this scope would fail, and why.
Pin findPin(Thread& self, Handle scope);

}  // namespace moka::continuation
