#include "runtime/exec/x86/call_stubs.h"

#include "runtime/base/flags.h"
#include "runtime/code/frame.h"
#include "runtime/code/stubs.h"
#include "runtime/code/x86/calling_convention.h"
#include "runtime/exec/runtime_calls.h"
#include "runtime/exec/unwinder.h"
#include "runtime/object/heap.h"
#include "runtime/x86/stub_assembler.h"

namespace moka {
namespace {

using namespace x86;  // NOLINT: registers and operands.
using asmjit::Label;

constexpr int kSavedRegisters[] = {0, 1, 2, 3, 6, 7, 8, 9, 10, 12, 13};  // The stub's head saves r11.

CodeAddress preservingTails[2];  // Without and with a result.

Mem savedGeneral(int index) {
  return qword_ptr(rbp, static_cast<int32_t>(offsetof(SavedRegisters, general) - sizeof(SavedRegisters)) + 8 * index);
}

Mem savedFloat(int index, int offset = 0) {
  return ptr(rbp, 32 * index + offset - static_cast<int32_t>(sizeof(SavedRegisters)));
}

void pushLink(StubAssembler& a) {
  a.push(rbp);
  a.mov(rbp, rsp);
}

// Notes that the thread is about to run Java code. A profiler then knows not to begin its walk at the last frame.
void clearLastFrame(StubAssembler& a) { a.mov(a.lastFrame(), 0); }

// Returns into the frame that the unwinder has chosen, whose callee's link is in rax.
void resumeAtLink(StubAssembler& a) {
  clearLastFrame(a);
  a.mov(rsp, rax);
  a.pop(rbp);
  a.ret();
}

// Expects the Thread in rdi.
void pushEntryFrame(StubAssembler& a) {
  pushLink(a);
  for (const Gp& reg : {rbx, r12, r13, r14, r15}) a.push(reg);
  a.mov(r15, rdi);
  a.push(a.lastFrame());
  clearLastFrame(a);
  a.mov(r14, reinterpret_cast<uint64_t>(heap::geometry.cardBase));
}

void emitCallJava(StubAssembler& a, Label returned) {
  pushEntryFrame(a);
  a.mov(r12, rsi);
  a.mov(r13, rdx);
  a.call(qword_ptr(r12, offsetof(Method, interpretedEntry)));
  a.bind(returned);
  a.lea(rsp, ptr(rbp, kEntryFrameAnchorOffset));
  a.pop(a.lastFrame());
  for (const Gp& reg : {r15, r14, r13, r12, rbx, rbp}) a.pop(reg);
  a.ret();
}

void emitResumeJava(StubAssembler& a) {
  pushEntryFrame(a);
  a.sub(rsp, rsi);
  a.and_(rsp, -16);
  a.mov(rsi, rbp);
  a.call(rdx);
  a.mov(rcx, rax);
  a.mov(rbp, a.lastFrame());
  // The interpreter expects its method register to be preserved. For a compiled frame, the value does not matter.
  a.mov(rax, qword_ptr(rbp, offsetof(FrameLink, callerFrame)));
  a.mov(r12, qword_ptr(rax, static_cast<int>(offsetof(InterpreterFrame, method) - sizeof(InterpreterFrame))));
  a.xor_(eax, eax);
  a.jmp(rcx);
}

// Returns the label of what follows the call.
Label emitCallRuntime(StubAssembler& a) {
  Label failed = a.newLabel();
  pushLink(a);
  a.and_(rsp, -16);
  a.mov(a.lastFrame(), rbp);
  a.mov(rdi, r15);
  a.call(r11);
  Label called = a.here();
  a.cmp(a.pendingException(), 0);
  a.jne(failed);
  clearLastFrame(a);
  a.leave();
  a.ret();
  a.bind(failed);
  a.mov(rdi, r15);
  a.callC(unwind);
  resumeAtLink(a);
  return called;
}

// Loading a whole ymm register slows later SSE code, so that is done only if an upper half was in use.
void restoreAvxRegisters(StubAssembler& a) {
  Label whole = a.newLabel();
  Label done = a.newLabel();
  a.vmovups(xmm0, savedFloat(0, 16));
  for (int i = 1; i < 16; i++) a.vorps(xmm0, xmm0, savedFloat(i, 16));
  a.vptest(xmm0, xmm0);
  a.jnz(whole);
  for (int i = 0; i < 16; i++) a.vmovups(xmm(i), savedFloat(i));
  a.jmp(done);
  a.bind(whole);
  for (int i = 0; i < 16; i++) a.vmovups(ymm(i), savedFloat(i));
  a.bind(done);
}

// Emits the part that all runtime stubs share: it saves the registers, calls the function in r11, and restores them.
// Returns the label of what follows the call.
Label emitPreservingTail(StubAssembler& a, bool hasResult) {
  bool hasAvx = __builtin_cpu_supports("avx") && flags::UseAVX > 0;
  for (int reg : kSavedRegisters) a.mov(savedGeneral(reg), gpq(reg));
  for (int i = 0; i < 16; i++) {
    if (hasAvx) {
      a.vmovups(savedFloat(i), ymm(i));
    } else {
      a.movups(savedFloat(i), xmm(i));
    }
  }
  if (hasAvx) a.vzeroupper();
  a.mov(a.lastFrame(), rbp);
  a.mov(r8, rcx);
  a.mov(rcx, rdx);
  a.mov(rdx, rsi);
  a.mov(rsi, rdi);
  a.mov(rdi, r15);
  a.call(r11);
  Label called = a.here();
  if (hasResult) a.mov(savedGeneral(0), rax);
  Label failed = a.newLabel();
  a.cmp(a.pendingException(), 0);
  a.jne(failed);

  Label restore = a.here();
  if (hasAvx) restoreAvxRegisters(a);
  for (int i = 0; i < 16 && !hasAvx; i++) a.movups(xmm(i), savedFloat(i));
  for (int reg : kSavedRegisters) a.mov(gpq(reg), savedGeneral(reg));
  a.mov(r11, savedGeneral(11));
  clearLastFrame(a);
  a.leave();
  a.ret();

  a.bind(failed);
  a.mov(rdi, r15);
  a.callC(unwind);
  a.cmp(rax, rbp);
  a.je(restore);
  resumeAtLink(a);
  return called;
}

}  // namespace

void generateStubs() {
  StubAssembler a;
  Label returned = a.newLabel();
  emitCallJava(a, returned);
  Label callRuntime = a.here();
  Label afterInterpreted = emitCallRuntime(a);
  Label resumeJava = a.here();
  emitResumeJava(a);
  Label withoutResult = a.here();
  Label afterCompiled = emitPreservingTail(a, false);
  Label withResult = a.here();
  emitPreservingTail(a, true);

  stubs.callJava = std::bit_cast<decltype(stubs.callJava)>(a.finish("stubs"));
  stubs.returnFromJava = a.addressOf(returned);
  stubs.callRuntime = a.addressOf(callRuntime);
  stubs.resumeJava = std::bit_cast<decltype(stubs.resumeJava)>(a.addressOf(resumeJava));
  stubs.afterRuntimeCall[0] = a.addressOf(afterInterpreted);
  stubs.afterRuntimeCall[1] = a.addressOf(afterCompiled);
  preservingTails[0] = a.addressOf(withoutResult);
  preservingTails[1] = a.addressOf(withResult);
}

CodeAddress makeRuntimeStub(RuntimeFunction function, bool hasResult) {
  StubAssembler a;
  pushLink(a);
  a.sub(rsp, sizeof(SavedRegisters));
  a.mov(savedGeneral(11), r11);
  a.mov(r11, reinterpret_cast<uint64_t>(function));
  a.jmp(preservingTails[hasResult ? 1 : 0]);
  return a.finish("runtime stub");
}

}  // namespace moka
