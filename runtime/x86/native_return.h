// Emits what a thread does when native code returns to generated code. Both steps preserve rax, xmm0 and the registers
// that C preserves, and need rsp aligned.
#pragma once

#include "runtime/x86/stub_assembler.h"

namespace moka {

class NativeReturn {
 public:
  explicit NativeReturn(StubAssembler& assembler) : a(assembler) {}

  // Does what restoreFloatMode() does in C++. A function such as fesetround leaves the mode changed.
  void restoreFloatMode();
  // Does what becomeRunning() does in C++.
  void becomeRunning();
  // Call it last, at a place that no code falls through to.
  void emitRareCases();

 private:
  // Where a rare case begins, and where the usual path goes on.
  struct Detour {
    asmjit::Label start;
    asmjit::Label end;
  };

  void jumpUnlessJavaFloatMode(asmjit::Label target);

  StubAssembler& a;  // NOLINT(readability-identifier-naming): as in all code that emits instructions.
  Detour oddFloatMode_;
  Detour poll_;
};

}  // namespace moka
