// The generated code that connects Java frames with C++.
#pragma once

#include "runtime/object/method.h"

namespace moka {

// rax and xmm0.
struct JavaResult {
  uint64_t integer;
  double floating;
};

struct Stubs {
  // Pushes an Entry frame, and calls the method's interpretedEntry. Argument slot i is at arguments[-i].
  JavaResult (*callJava)(Thread* self, Method* method, Slot* arguments);
  CodeAddress returnFromJava;

  // Calls the RuntimeFunction in r11 with rsi, rdx and rcx, at any alignment of rsp. It preserves what C preserves,
  // and unwinds if an exception is pending.
  CodeAddress callRuntime;

  // Where a diverted return leads. Set by the deoptimiser.
  CodeAddress deoptimize;
};

inline Stubs stubs;

// Where an Entry frame keeps the thread's earlier lastFrame, from its rbp.
inline constexpr int kEntryFrameAnchorOffset = -48;

}  // namespace moka
