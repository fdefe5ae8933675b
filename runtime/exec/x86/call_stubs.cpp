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
  a.mov(r14, reinterpret_cast<uint64_t>(heap::barrierTable()));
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

bool hasAvx() { return __builtin_cpu_supports("avx") && flags::UseAVX > 0; }

void saveRegisters(StubAssembler& a) {
  for (int reg : kSavedRegisters) a.mov(savedGeneral(reg), gpq(reg));
  for (int i = 0; i < 16; i++) {
    if (hasAvx()) {
      a.vmovups(savedFloat(i), ymm(i));
    } else {
      a.movups(savedFloat(i), xmm(i));
    }
  }
  if (hasAvx()) a.vzeroupper();
}

void restoreRegisters(StubAssembler& a) {
  if (hasAvx()) restoreAvxRegisters(a);
  for (int i = 0; i < 16 && !hasAvx(); i++) a.movups(xmm(i), savedFloat(i));
  for (int reg : kSavedRegisters) a.mov(gpq(reg), savedGeneral(reg));
  a.mov(r11, savedGeneral(11));
}

// Emits the part that all runtime stubs share: it saves the registers, calls the function in r11, and restores them.
// Returns the label of what follows the call.
Label emitPreservingTail(StubAssembler& a, bool hasResult) {
  saveRegisters(a);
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
  restoreRegisters(a);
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

void makeRoomForStores(Thread* self) { collectorHooks->makeRoomForStores(*self); }

// Appends a RecordedStore to the thread's buffer. A slot that already refers to a young object is known to the
// collector, and its value is newer than any marking. So storing another young object there, or null, needs no entry.
void emitRecordStore(StubAssembler& a) {
  const Mem slot = qword_ptr(rsp, 24), value = qword_ptr(rsp, 32);
  const Mem next = a.threadField(offsetof(Thread, gc.nextStore));
  Label append = a.newLabel();
  Label done = a.newLabel();
  Label isFull = a.newLabel();
  auto jumpUnlessYoungOrNull = [&](const asmjit::Operand& object, Label target) {
    a.emit(Inst::kIdMov, rcx, object);
    a.shr(rcx, heap::kRegionShift);
    a.cmp(byte_ptr(r14, rcx, 1, offsetof(heap::RegionRanks, asHolder)), heap::kYoungRank);
    a.short_().jne(target);
  };
  a.push(rax);
  a.push(rcx);
  a.mov(rax, slot);
  a.mov(heap::geometry.compressed ? Gp(eax) : Gp(rax), ptr(rax));
  if (heap::geometry.shift != 0) a.shl(rax, heap::geometry.shift);
  a.test(rax, rax);
  a.short_().jz(append);
  jumpUnlessYoungOrNull(rax, append);
  jumpUnlessYoungOrNull(value, append);
  a.short_().jmp(done);

  a.bind(append);
  a.mov(rcx, next);
  a.cmp(rcx, a.threadField(offsetof(Thread, gc.storesEnd)));
  a.short_().je(isFull);
  a.mov(qword_ptr(rcx, offsetof(RecordedStore, previous)), rax);
  a.mov(rax, slot);
  a.mov(qword_ptr(rcx, offsetof(RecordedStore, slot)), rax);
  a.mov(rax, value);
  a.mov(qword_ptr(rcx, offsetof(RecordedStore, value)), rax);
  a.add(rcx, sizeof(RecordedStore));
  a.mov(next, rcx);
  a.bind(done);
  a.pop(rcx);
  a.pop(rax);
  a.ret(16);

  a.bind(isFull);
  pushLink(a);
  a.sub(rsp, sizeof(SavedRegisters));
  a.and_(rsp, -16);
  a.mov(savedGeneral(11), r11);
  saveRegisters(a);
  a.mov(rdi, r15);
  a.callC(makeRoomForStores);
  restoreRegisters(a);
  a.leave();
  a.jmp(append);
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
  Label recordStore = a.here();
  if (heap::usesRanks()) emitRecordStore(a);

  stubs.callJava = std::bit_cast<decltype(stubs.callJava)>(a.finish("stubs"));
  stubs.returnFromJava = a.addressOf(returned);
  stubs.callRuntime = a.addressOf(callRuntime);
  stubs.resumeJava = std::bit_cast<decltype(stubs.resumeJava)>(a.addressOf(resumeJava));
  stubs.afterRuntimeCall[0] = a.addressOf(afterInterpreted);
  stubs.afterRuntimeCall[1] = a.addressOf(afterCompiled);
  stubs.recordStore = a.addressOf(recordStore);
  preservingTails[0] = a.addressOf(withoutResult);
  preservingTails[1] = a.addressOf(withResult);
}

CodeAddress generateRuntimeStub(RuntimeFunction function, bool hasResult) {
  StubAssembler a;
  pushLink(a);
  a.sub(rsp, sizeof(SavedRegisters));
  a.mov(savedGeneral(11), r11);
  a.mov(r11, reinterpret_cast<uint64_t>(function));
  a.jmp(preservingTails[hasResult ? 1 : 0]);
  return a.finish("runtime stub");
}

}  // namespace moka
