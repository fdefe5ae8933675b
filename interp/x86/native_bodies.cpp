#include "interp/x86/native_bodies.h"

#include "interp/runtime.h"
#include "runtime/code/stubs.h"
#include "runtime/object/weak_reads.h"
#include "runtime/thread/locking.h"
#include "runtime/x86/jni_stubs.h"
#include "runtime/x86/native_return.h"

namespace moka::interp {
namespace {

struct Places {
  CodeAddress general;
  // The return address of the link that a quick body makes. It returns from the method with the result in rax.
  CodeAddress returned;
  // Ends a call that has thrown, or that a debugger watches. Expects rbp at that link, and the result in rax.
  CodeAddress endSlowly;
} places;

Mem handlesTop() { return StubAssembler::threadField(offsetof(Thread, handles.top)); }
Mem localFrame(size_t offset) { return StubAssembler::threadField(offsetof(Thread, jni.localFrame) + offset); }
Mem debugInterests() { return byte_ptr(r15, offsetof(Thread, debug.interests)); }

// Completes the link of a call into the VM, whose return address is on the stack.
void pushLink(StubAssembler& a) {
  a.push(rbp);
  a.mov(rbp, rsp);
  a.mov(a.lastFrame(), rbp);
}

// A target is a Label within the interpreter, and a CodeAddress outside it.
void jumpIfThrown(StubAssembler& a, auto target) {
  a.cmp(a.pendingException(), 0);
  a.jne(target);
}

void jumpIfWatched(StubAssembler& a, auto target) {
  a.cmp(debugInterests(), 0);
  a.jne(target);
}

void jumpUnlessUsualCall(StubAssembler& a, auto target) {
  a.cmp(rsp, a.stackLimit());
  a.jb(target);
  jumpIfWatched(a, target);
}

void returnResult(StubAssembler& a) {
  a.movq(xmm0, rax);
  a.leave();
  a.ret();
}

// Makes a local reference to the class of a static method, in rsi. Expects the top of the handles in rbx.
void passClass(StubAssembler& a) {
  a.lea(rcx, ptr(rbx, sizeof(Object*)));
  a.test(ecx, HandleArea::kBlockBytes - 1);
  a.jz(places.general);
  a.mov(eax, MOKA_FIELD(dword, r12, Method, holder));
  a.mov(eax, MOKA_FIELD(dword, rax, Class, mirrorSlot));
  a.mov(rax, qword_ptr(rax));
  a.mov(qword_ptr(rbx), rax);
  a.mov(handlesTop(), rcx);
  a.mov(rsi, rbx);
}

// Locks the receiver if that needs no waiting, and leaves the call to the general body otherwise.
void lockReceiver(StubAssembler& a) {
  a.mov(r13, rsp);
  a.and_(rsp, -16);
  a.mov(rdi, r15);
  a.mov(rsi, qword_ptr(rbp, Generator::kLocal0));
  a.callC(locking::enterUnlessBusy);
  a.mov(rsp, r13);
  a.test(rax, rax);
  a.jnz(places.general);
}

// Expects rbp at the link, and preserves the result.
void unlockReceiver(StubAssembler& a) {
  a.mov(r13, rax);
  a.mov(rdi, r15);
  a.mov(rsi, qword_ptr(rbp));
  a.mov(rsi, qword_ptr(rsi, Generator::kLocal0));
  a.callC(locking::exit);
  a.mov(rax, r13);
}

// These two do what a LocalFrameScope does, and keep the outer frame below the link. The new one starts at rcx.
void beginLocalFrame(StubAssembler& a) {
  static_assert(sizeof(LocalFrame) == 16);
  a.push(localFrame(0));
  a.push(localFrame(8));
  a.mov(localFrame(offsetof(LocalFrame, start)), rcx);
  a.mov(eax, dword_ptr(rsp));  // Its coveredFrames. Storing all 8 bytes clears wasPushed.
  a.mov(localFrame(offsetof(LocalFrame, coveredFrames)), rax);
}

void endLocalFrame(StubAssembler& a) {
  for (int offset : {0, 8}) {
    a.mov(rcx, qword_ptr(rbp, -8 - offset));
    a.mov(localFrame(offset), rcx);
  }
}

// Turns the jobject in rax into its object.
void loadResult(StubAssembler& a) {
  Label isStrong = a.newLabel();
  Label done = a.newLabel();
  a.test(rax, rax);
  a.short_().jz(done);
  a.test(al, jni::kWeakTag);
  a.short_().jz(isStrong);
  a.lea(rdi, ptr(rax, -static_cast<int>(jni::kWeakTag)));
  a.mov(r13, rsp);
  a.and_(rsp, -16);
  a.callC(heap::loadWeakRoot);
  a.mov(rsp, r13);
  a.short_().jmp(done);
  a.bind(isStrong);
  a.mov(rax, qword_ptr(rax));
  a.bind(done);
}

}  // namespace

std::function<void()> emitNativeBody(Generator& a) {
  Label general = a.newLabel();
  Label invoke = a.newLabel();
  Label returned = a.newLabel();
  Label endSlowly = a.newLabel();
  jumpUnlessUsualCall(a, general);
  a.test(MOKA_FIELD(byte, r12, Method, flags), access::kSynchronized);
  a.jnz(general);
  a.lea(rdx, ptr(rbp, Generator::kLocal0));
  a.call(invoke);
  a.bind(returned);
  returnResult(a);

  // This returns through its link, which a continuation changes when it yields.
  a.bind(invoke);
  pushLink(a);
  a.and_(rsp, -16);
  a.mov(rbx, handlesTop());
  a.mov(rdi, r15);
  a.mov(rsi, r12);
  a.call(MOKA_FIELD(qword, r12, Method, nativeInvoker));
  a.mov(handlesTop(), rbx);
  jumpIfThrown(a, endSlowly);
  jumpIfWatched(a, endSlowly);
  a.mov(a.lastFrame(), 0);
  a.leave();
  a.ret();

  a.bind(endSlowly);
  a.leave();
  a.mov(rsi, rax);
  a.mov(r11, reinterpret_cast<uint64_t>(typed_call::RuntimeAdapter<endNativeMethod>::call));
  a.jmp(stubs.callRuntime);

  a.bind(general);
  a.callStub(typed_call::RuntimeAdapter<runNativeMethod>::call);
  returnResult(a);
  return [&a, general, returned, endSlowly] {
    places = {a.addressOf(general), a.addressOf(returned), a.addressOf(endSlowly)};
  };
}

void emitJniBody(StubAssembler& a, const Method& method) {
  jumpUnlessUsualCall(a, places.general);
  a.mov(rbx, MOKA_FIELD(qword, r12, Method, jniFunction));
  a.test(rbx, rbx);
  a.jz(places.general);
  if (method.isSynchronized()) lockReceiver(a);
  a.mov(r11, rbx);
  a.mov(rbx, handlesTop());
  a.lea(r10, ptr(rbp, Generator::kLocal0 - (method.isStatic() ? 0 : 8)));
  if (method.isStatic()) {
    passClass(a);
  } else {
    a.lea(rsi, ptr(rbp, Generator::kLocal0));
    a.mov(rcx, rbx);
  }
  a.push(lowAddress(places.returned));
  pushLink(a);
  beginLocalFrame(a);
  a.lea(rdi, ptr(r15, offsetof(Thread, jni)));
  a.mov(a.threadState(), static_cast<int>(ThreadState::Safe));
  emitJniCall(a, method);

  NativeReturn back(a);
  back.restoreFloatMode();
  back.becomeRunning();
  if (method.isSynchronized()) unlockReceiver(a);
  endLocalFrame(a);
  a.mov(handlesTop(), rbx);
  jumpIfThrown(a, places.endSlowly);
  if (method.returnType == BasicType::Reference) loadResult(a);
  jumpIfWatched(a, places.endSlowly);
  a.mov(a.lastFrame(), 0);
  a.mov(rbp, qword_ptr(rbp));
  returnResult(a);
  back.emitRareCases();
}

}  // namespace moka::interp
