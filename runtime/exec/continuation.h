// Continuations, on which the JDK builds virtual threads.
//
// Continuation.enterSpecial calls into Java as any C++ code does, so a continuation's frames lie on top of an Entry
// frame. A yield copies them into a stack chunk and returns from that Entry frame. To continue, enterSpecial pushes a
// new one, on any thread, and copies them back above it.
#pragma once

#include <functional>

#include "runtime/code/stack_chunk.h"
#include "runtime/exec/debugging/travelling_notes.h"
#include "runtime/object/world_stopped.h"

namespace moka::continuation {

// Why a continuation cannot yield. The JDK knows these numbers.
enum class Pin : int32_t { None = 0, CriticalSection = 2, NativeFrame = 3, Monitor = 4 };

// Runs the continuation from its start, or from where it has yielded, until it yields or ends.
Result<void> enter(Thread& self, Handle continuation, bool hasYielded, bool isVirtualThread);

// Prepares the innermost continuation for freeze(), unless it is pinned.
Result<Pin> prepareToYield(Thread& self, FramesToFreeze& frames);

inline void freeze(Thread& self, FramesToFreeze& frames, Resumption* resumption) {
  if (self.debug.frames != nullptr) [[unlikely]]
    debugging::packNotes(self);
  frames.freeze(resumption);
}

// Continuation.doYield. Unless it is pinned, the call returns only when the continuation is entered again.
Result<Pin> yield(Thread& self);

// Whether a yield up to the innermost continuation of this scope would fail, and why.
Pin findPin(Thread& self, Handle scope);

// Lends the frames of an unmounted virtual thread to a tool. While `use` runs, they and their locks are on top of the
// caller's stack, as if it were their carrier, and it may do to them what a debugger does. It must not run Java code.
// If the stack or the heap has no room for that, this returns false and does not call it.
bool borrowFrames(Thread& self, const WorldStopped& world, Handle virtualThread, const std::function<void()>& use);

}  // namespace moka::continuation
