// The stub to which a call returns when its compiled frame is to be deoptimised. It saves all registers, has
// rebuildFrames() lay out the interpreted frames, copies those over the compiled frame, and enters the interpreter.
#include "jit/deopt/x86/deoptimization_stub.h"

#include "jit/deopt/deoptimizer.h"
#include "runtime/code/stubs.h"
#include "runtime/x86/stub_assembler.h"

namespace moka::jit {

void initializeDeoptimizer() {
  using namespace x86;  // NOLINT: registers and operands.
  constexpr auto kSaved = static_cast<int32_t>(sizeof(SavedRegisters));
  constexpr auto kGeneral = static_cast<int32_t>(offsetof(SavedRegisters, general));
  StubAssembler a;
  a.sub(rsp, 8);  // Restores the link through which the frame is known.
  a.push(rbp);
  a.mov(rbp, rsp);
  a.sub(rsp, kSaved);
  for (int i = 0; i < 16; i++) a.mov(qword_ptr(rsp, kGeneral + 8 * i), gpq(i));
  for (int i = 0; i < 16; i++) a.movsd(qword_ptr(rsp, 32 * i), xmm(i));
  // Put the stub's address back as the return address, which marks the frame as diverted.
  a.mov(rax, reinterpret_cast<uint64_t>(&stubs.deoptimize));
  a.mov(rax, qword_ptr(rax));
  a.mov(qword_ptr(rbp, 8), rax);
  a.mov(a.lastFrame(), rbp);
  a.mov(rdi, r15);
  a.callC(rebuildFrames);
  a.mov(a.lastFrame(), 0);
  // The words run from rax to rdx. Reload the result of the call, drop the compiled frame, and push them.
  a.mov(rsi, rax);
  a.mov(rax, qword_ptr(rsp, kGeneral));
  a.movsd(xmm0, qword_ptr(rsp));
  a.mov(rsp, qword_ptr(rbp));
  asmjit::Label copy = a.here();
  a.push(qword_ptr(rsi));
  a.add(rsi, 8);
  a.cmp(rsi, rdx);
  a.jb(copy);
  a.pop(rbp);
  a.ret();
  stubs.deoptimize = a.finish("deoptimize");
}

}  // namespace moka::jit
