#include "runtime/x86/native_return.h"

#include "runtime/base/x86/float_mode.h"
#include "runtime/thread/safepoint.h"

namespace moka {
namespace {

using namespace x86;  // NOLINT: registers and operands.

Mem scratchWord() { return dword_ptr(rsp, -4); }  // In the red zone.

}  // namespace

void NativeReturn::jumpUnlessJavaFloatMode(asmjit::Label target) {
  if (probesFloatMode()) {
    a.mov(rcx, reinterpret_cast<uint64_t>(&kFloatProbe));
    a.movaps(xmm2, ptr(rcx, offsetof(FloatProbe, left)));
    a.addps(xmm2, ptr(rcx, offsetof(FloatProbe, right)));
    a.pcmpeqd(xmm2, ptr(rcx, offsetof(FloatProbe, expected)));
    a.pmovmskb(ecx, xmm2);
    a.cmp(ecx, 0xFFFF);
  } else {
    a.stmxcsr(scratchWord());
    a.mov(ecx, scratchWord());
    a.and_(ecx, ~_MM_EXCEPT_MASK);
    a.cmp(ecx, kJavaFloatMode);
  }
  a.jne(target);
}

void NativeReturn::restoreFloatMode() {
  oddFloatMode_.start = a.newLabel();
  jumpUnlessJavaFloatMode(oddFloatMode_.start);
  oddFloatMode_.end = a.here();
}

void NativeReturn::becomeRunning() {
  if (stopsFenceAllThreads) {
    a.mov(a.threadState(), static_cast<int>(ThreadState::Running));
  } else {
    a.mov(ecx, static_cast<int>(ThreadState::Running));
    a.xchg(a.threadState(), ecx);
  }
  poll_.start = a.newLabel();
  a.cmp(a.stackLimit(), static_cast<int64_t>(Thread::kPollArmed));
  a.je(poll_.start);
  poll_.end = a.here();
}

void NativeReturn::emitRareCases() {
  if (oddFloatMode_.start.isValid()) {
    a.bind(oddFloatMode_.start);
    a.mov(scratchWord(), kJavaFloatMode);
    a.ldmxcsr(scratchWord());
    a.jmp(oddFloatMode_.end);
  }
  if (poll_.start.isValid()) {
    a.bind(poll_.start);
    a.push(rax);
    a.movq(rax, xmm0);
    a.push(rax);
    a.mov(rdi, r15);
    a.callC(pollSafepoint);
    a.pop(rax);
    a.movq(xmm0, rax);
    a.pop(rax);
    a.jmp(poll_.end);
  }
}

}  // namespace moka
