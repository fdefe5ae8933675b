#include "runtime/x86/jni_stubs.h"

#include <bit>
#include <unordered_map>

#include "runtime/base/mutex.h"
#include "runtime/bytecode/descriptor.h"
#include "runtime/code/x86/calling_convention.h"
#include "runtime/x86/stub_assembler.h"

namespace moka {
namespace {

using namespace x86;  // NOLINT: registers and operands.

constexpr int kLeadingArguments = 2;  // The JNIEnv, and the receiver or class.

void loadParameter(StubAssembler& a, const Gp& to, BasicType type, const Mem& slot) {
  if (type == BasicType::Reference) {
    a.lea(to, slot);
    a.cmp(slot, 0);
    a.cmove(to, slot);
  } else if (type == BasicType::Long || isFloating(type)) {
    a.mov(to, slot);
  } else {
    a.movsxd(to, dword_ptr(slot.baseReg().as<Gp>(), slot.offsetLo32()));
  }
}

// C leaves the bits above a narrow result undefined.
void widenResult(StubAssembler& a, BasicType type) {
  if (type == BasicType::Boolean) {
    a.test(al, al);
    a.setne(al);
    a.movzx(eax, al);
  }
  if (type == BasicType::Byte) a.movsx(rax, al);
  if (type == BasicType::Char) a.movzx(eax, ax);
  if (type == BasicType::Short) a.movsx(rax, ax);
  if (isFloating(type)) a.movq(rax, xmm0);
}

JniStub generate(const Method& method) {
  StubAssembler a;
  a.push(rbp);
  a.mov(rbp, rsp);
  a.mov(r10, rdx);
  a.mov(r11, rcx);
  emitJniCall(a, method);
  a.leave();
  a.ret();
  return std::bit_cast<JniStub>(a.finish("JNI stub"));
}

}  // namespace

void emitJniCall(StubAssembler& a, const Method& method) {
  a.sub(rsp, 8 * method.argumentSlots);
  a.and_(rsp, -16);
  int integers = kLeadingArguments;
  int floats = 0;
  int onStack = 0;
  int slots = 0;
  for (std::string_view parameter : MethodDescriptor(method.descriptor)) {
    BasicType type = basicTypeOf(parameter[0]);
    Mem slot = qword_ptr(r10, -8 * slots);
    slots += slotCount(type);
    if (isFloating(type) && floats < kFloatArgumentCount) {
      a.movq(xmm(floats++), slot);
    } else if (!isFloating(type) && integers < std::ssize(kIntegerArgumentRegisters)) {
      loadParameter(a, gpq(kIntegerArgumentRegisters[integers++]), type, slot);
    } else {
      loadParameter(a, rax, type, slot);
      a.mov(qword_ptr(rsp, 8 * onStack++), rax);
    }
  }
  a.mov(eax, floats);  // For a variadic function.
  a.call(r11);
  widenResult(a, method.returnType);
}

std::string jniShapeOf(const Method& method) {
  std::string shape(1, descriptorChar(method.returnType));
  for (std::string_view parameter : MethodDescriptor(method.descriptor)) {
    shape += descriptorChar(stackType(basicTypeOf(parameter[0])));
  }
  return shape;
}

JniStub jniStubFor(const Method& method) {
  static Mutex mutex{LockRank::Stubs};
  static std::unordered_map<std::string, JniStub> made;
  std::lock_guard lock(mutex);
  JniStub& stub = made[jniShapeOf(method)];
  if (stub == nullptr) stub = generate(method);
  return stub;
}

}  // namespace moka
