// The addresses of the generated stubs through which C++ calls Java and Java calls C++.
#pragma once

#include "runtime/object/method.h"

namespace moka {

struct FrameLink;

// The two registers in which a Java method may return its result.
struct JavaResult {
  uint64_t integer;
  double floating;
};

struct Stubs {
  // Pushes an Entry frame, and calls the method's interpretedEntry. Argument slot i is at arguments[-i].
  JavaResult (*callJava)(Thread* self, Method* method, Slot* arguments);
  CodeAddress returnFromJava;

  // Pushes an Entry frame, leaves `bytes` of stack free below it, and calls `fill`. That puts frames there, of which
  // the youngest has called into the VM, and returns the one of `afterRuntimeCall` that finishes this call.
  using FillStack = CodeAddress (*)(Thread& self, FrameLink* entryFrame);
  void (*resumeJava)(Thread* self, size_t bytes, FillStack fill);
  CodeAddress afterRuntimeCall[2];  // For a call by an interpreted frame, and by a compiled one. The result is zero.

  // Calls the RuntimeFunction in r11 with rsi, rdx and rcx, at any alignment of rsp. It preserves what C preserves,
  // and unwinds if an exception is pending.
  CodeAddress callRuntime;

  // The slow path of a write barrier that uses ranks. The caller pushes the value and then the slot's address, and
  // this pops both. It preserves every general register, and ymm0 to ymm15.
  CodeAddress recordStore;

  // The stub that a frame returns to after Frame::deoptimizeOnReturn(). The deoptimiser sets it.
  CodeAddress deoptimize;
};

inline Stubs stubs;

// The offset from an Entry frame's frame pointer at which it saves the thread's previous lastFrame.
inline constexpr int kEntryFrameAnchorOffset = -48;

}  // namespace moka
