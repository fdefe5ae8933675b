// The templates for the quick invokes. Each selects its target, and calls it as entries.cpp describes.
#include "interp/quickening.h"
#include "interp/runtime.h"
#include "interp/x86/generator.h"
#include "runtime/link/site.h"

namespace moka::interp {
namespace {

// Leaves the Site in rsi, and the address of the first argument in rdi.
void findArguments(Generator& a) {
  a.loadSite(rsi);
  a.movzx(edi, MOKA_FIELD(word, rsi, Site, argumentSlots));
  a.lea(rdi, ptr(rsp, rdi, 3, -8));
}

void loadReceiverClass(Generator& a, bool profiles) {
  a.mov(rax, qword_ptr(rdi));
  if (profiles) a.profileType(rax);
  a.nullCheck(rax);
  a.mov(ecx, dword_ptr(rax, Object::kClassOffset));
}

// Defines an invoke's template. `select` emits the code that puts the target's Method in edx.
void defineInvoke(Generator& a, int opcode, int length, const std::function<void()>& select) {
  a.define(opcode, Top::Empty, [&] {
    findArguments(a);
    select();
    a.mov(eax, MOKA_FIELD(dword, rsi, Site, resultTable));
    a.mov(a.savedResultTable(), rax);
    a.mov(a.savedBcp(), r13);
    a.lea(rax, ptr(rdi, 8));
    a.mov(a.savedSp(), rax);
    a.mov(r13, rdi);
    a.mov(r12d, edx);
    a.and_(rsp, -16);
    a.call(entryCell(false));
    resumeAfterCall(a, length);
  });
}

}  // namespace

Mem entryCell(bool compiled) {
  return qword_ptr(r12, compiled ? offsetof(Method, compiledEntry) : offsetof(Method, interpretedEntry));
}

void resumeAfterCall(Generator& a, int length) {
  a.reloadFrame();
  a.mov(rcx, a.savedResultTable());
  a.movzx(ebx, byte_ptr(r13, length));
  a.add(r13, length);
  a.jmp(qword_ptr(rcx, rbx, 3));
}

void defineInvokes(Generator& a) {
  auto direct = [&] { a.mov(edx, MOKA_FIELD(dword, rsi, Site, method)); };
  auto withAppendix = [&] {
    Label none = a.newLabel();
    a.mov(eax, MOKA_FIELD(dword, rsi, Site, root));
    a.test(eax, eax);
    a.jz(none);
    a.push(qword_ptr(rax));
    a.bind(none);
    direct();
  };
  auto checked = [&] {
    loadReceiverClass(a, false);
    a.callRuntime<selectChecked>();
    a.mov(edx, eax);
    findArguments(a);
  };
  defineInvoke(a, kInvokeStatic, 3, direct);
  defineInvoke(a, kInvokeDynamic, 5, withAppendix);
  defineInvoke(a, kInvokeChecked, 3, checked);
  defineInvoke(a, kInvokeCheckedLong, 5, checked);
  defineInvoke(a, kInvokeHandle, 3, [&] {
    loadReceiverClass(a, false);
    withAppendix();
  });
  defineInvoke(a, kInvokeDirect, 3, [&] {
    a.cmp(qword_ptr(rdi), 0);
    a.je(a.nullPointer);
    direct();
  });
  defineInvoke(a, kInvokeObjectInit, 3, [&] {
    Label hasWork = a.newLabel();
    loadReceiverClass(a, false);
    direct();
    a.movzx(eax, MOKA_FIELD(byte, rcx, Class, hasFinalizer));
    a.or_(eax, MOKA_FIELD(dword, rdx, Method, replacement));
    a.jnz(hasWork);
    a.pop(rax);
    a.next(Top::Empty, 3);
    a.bind(hasWork);
  });
  defineInvoke(a, kInvokeVirtual, 3, [&] {
    loadReceiverClass(a, true);
    a.add(ecx, MOKA_FIELD(dword, rsi, Site, offset));
    a.mov(edx, dword_ptr(rcx));
  });
  defineInvoke(a, kInvokeInterface, 5, [&] {
    loadReceiverClass(a, true);
    a.mov(edx, MOKA_FIELD(dword, rsi, Site, klass));
    findSupertype(a, r8, rcx, rdx);
    a.cmp(edx, dword_ptr(r8));
    a.jne(a.outOfLine([&a] { a.callRuntime<selectChecked>(); }));
    direct();
    a.mov(edx, MOKA_FIELD(dword, rdx, Method, holder));
    findSupertype(a, r8, rcx, rdx);
    a.mov(edx, MOKA_FIELD(dword, r8, Supertype, methods));
    a.add(edx, MOKA_FIELD(dword, rsi, Site, offset));
    a.mov(edx, dword_ptr(rdx));
  });
}

}  // namespace moka::interp
