// Finds the youngest Java frame of a thread that a signal has interrupted while it had no last frame. That frame may be
// half built or half gone, so the answer is inferred from the registers, the next instruction and the top of the stack.
#pragma once

#include <optional>

#include "runtime/base/x86/signal_context.h"
#include "runtime/code/frame.h"
#include "runtime/thread/thread.h"

namespace moka::sampling {

// Leads to a frame that is making a call. Unlike a FrameLink, it exists before the callee has pushed the frame pointer.
struct Caller {
  const CodeAddress* returnAddress;  // On the stack.
  FrameLink* framePointer;

  static Caller at(const FrameLink* link) { return {&link->returnAddress, link->callerFrame}; }
  // Where the callee's link is, or would be.
  const FrameLink* link() const { return reinterpret_cast<const FrameLink*>(returnAddress + 1) - 1; }
};

// Both pointers are null in a stub or a C function, and in an interpreted method whose frame is incomplete.
struct InterruptedFrame {
  Caller caller;
  const CompiledMethod* compiled = nullptr;
  const InterpreterFrame* interpreted = nullptr;
};

std::optional<InterruptedFrame> findInterruptedFrame(Thread& self, SignalContext registers);

// Whether two aligned words at `address` are in the thread's stack, and in an older part of it than `younger`.
inline bool isOnStackAbove(const Thread& thread, const void* address, const void* younger) {
  auto bits = reinterpret_cast<uintptr_t>(address);
  return address > younger && bits % sizeof(void*) == 0 && bits <= thread.os.stackEnd - sizeof(FrameLink);
}

}  // namespace moka::sampling
