// What the deoptimiser's stub and its C++ part know of each other.
#pragma once

#include "runtime/code/frame.h"

namespace moka::jit {

// The register in which a call returns a reference: rax.
inline constexpr int kResultRegister = 0;

// The words for the stub to push in place of the compiled frame. The last two are the address at which the interpreter
// goes on and the frame pointer of the innermost new frame.
struct FrameWords {
  const Slot* begin;
  const Slot* end;
};

// Lays out the interpreted frames that replace the thread's top frame. The stub calls it.
FrameWords rebuildFrames(Thread& self);

}  // namespace moka::jit
