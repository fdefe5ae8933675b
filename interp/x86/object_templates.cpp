// The templates for fields, arrays, allocation, type checks and locks.

#include "interp/quickening.h"
#include "interp/runtime.h"
#include "interp/x86/generator.h"
#include "runtime/link/errors.h"
#include "runtime/link/site.h"
#include "runtime/object/heap.h"
#include "runtime/object/weak_reads.h"

namespace moka::interp {
namespace {

using enum Bytecode;

Mem classOf(Gp object) { return dword_ptr(object, Object::kClassOffset); }

// Returns the address of the field that the bytecode's Site describes, and leaves the Site in rsi. An instance field's
// object is popped from the stack, and a static field is in its class's mirror.
Mem fieldBySite(Generator& a) {
  Label found = a.newLabel();
  a.loadSite(rsi);
  a.mov(ecx, MOKA_FIELD(dword, rsi, Site, root));
  a.test(ecx, ecx);
  a.jz(a.outOfLine([&a, found] {
    a.pop(rcx);
    a.nullCheck(rcx);
    a.jmp(found);
  }));
  a.mov(rcx, qword_ptr(rcx));
  a.bind(found);
  a.mov(edx, MOKA_FIELD(dword, rsi, Site, offset));
  return ptr(rcx, rdx);
}

// While the collector traces, has the VM load the field at rdx of the object in rcx, since it may be a referent.
void divertWhileTracing(Generator& a) {
  a.mov(rax, reinterpret_cast<uint64_t>(&isTracing));
  a.cmp(byte_ptr(rax), 0);
  a.jne(a.outOfLine([&a] {
    a.mov(rdi, rcx);
    a.mov(esi, edx);
    a.mov(rbx, rsp);
    a.and_(rsp, -16);
    a.callC(heap::loadAnyField);
    a.mov(rsp, rbx);
    a.next(Top::Word, 3);
  }));
}

void defineFields(Generator& a, BasicType type) {
  int index = static_cast<int>(type);
  Top top = topOf(type);
  a.define(kGetField + index, Top::Word, [&] {
    a.movzx(edx, word_ptr(r13, 1));
    a.nullCheck(rax);
    a.loadValue(type, ptr(rax, rdx));
    a.next(top, 3);
  });
  a.define(kPutField + index, top, [&] {
    a.movzx(edx, word_ptr(r13, 1));
    a.pop(rcx);
    a.nullCheck(rcx);
    a.storeValue(type, ptr(rcx, rdx));
    a.next(Top::Empty, 3);
  });
  a.define(kGetStatic + index, Top::Empty, [&] {
    Mem field = fieldBySite(a);
    if (type == BasicType::Reference && heap::usesRanks()) divertWhileTracing(a);
    a.loadValue(type, field);
    a.next(top, 3);
  });
  a.define(kPutStatic + index, top, [&] {
    Label done = a.newLabel();
    a.storeValue(type, fieldBySite(a));
    a.mov(esi, MOKA_FIELD(dword, rsi, Site, field));
    a.test(MOKA_FIELD(byte, rsi, Field, flags), access::kVolatile);
    a.short_().jz(done);
    a.lock().add(dword_ptr(rsp, -64), 0);
    a.bind(done);
    a.next(Top::Empty, 3);
  });
}

// Checks the array in rcx for null and the index in esi against its length, and returns the element's address.
Mem checkedElement(Generator& a, BasicType type, Label outOfBounds) {
  a.nullCheck(rcx);
  a.mov(esi, esi);
  a.cmp(esi, dword_ptr(rcx, Object::kLengthOffset));
  a.jae(outOfBounds);
  return ptr(rcx, rsi, std::countr_zero(static_cast<unsigned>(heap::sizeOf(type))), Object::kElementsOffset);
}

// For aastore, checks that the array can hold the value. For bastore, keeps only the lowest bit if it is a boolean
// array.
void checkStore(Generator& a, BasicType type) {
  Label done = a.newLabel();
  a.mov(edx, classOf(rcx));
  if (type == BasicType::Byte) {
    a.cmp(MOKA_FIELD(byte, rdx, Class, elementType), static_cast<int>(BasicType::Boolean));
    a.jne(done);
    a.and_(eax, 1);
  } else {
    a.profileType(rax);
    a.test(rax, rax);
    a.jz(done);
    a.mov(edx, MOKA_FIELD(dword, rdx, Class, element));
    a.mov(edi, classOf(rax));
    a.jumpUnlessSubtype(rdi, rdx, a.outOfLine([&a] {
      a.mov(esi, edi);
      a.callRuntime<raiseArrayStore>();
    }));
  }
  a.bind(done);
}

void defineArrays(Generator& a) {
  Label outOfBounds = a.outOfLine([&a] {
    a.mov(edx, dword_ptr(rcx, Object::kLengthOffset));
    a.callRuntime<raiseIndexOutOfBounds>();
  });
  int distance = 0;
  for (char descriptor : std::string_view("IJFDLBCS")) {
    BasicType type = basicTypeOf(descriptor);
    a.define(static_cast<int>(iaload) + distance, Top::Word, [&] {
      a.mov(esi, eax);
      a.pop(rcx);
      a.loadValue(type, checkedElement(a, type, outOfBounds));
      a.next(topOf(type), 1);
    });
    a.define(static_cast<int>(iastore) + distance++, topOf(type), [&] {
      a.pop(rsi);
      a.pop(rcx);
      Mem element = checkedElement(a, type, outOfBounds);
      if (type == BasicType::Byte || type == BasicType::Reference) checkStore(a, type);
      a.storeValue(type, element);
      a.next(Top::Empty, 1);
    });
  }
  a.define(arraylength, Top::Word, [&] {
    a.nullCheck(rax);
    a.mov(eax, dword_ptr(rax, Object::kLengthOffset));
    a.next(Top::Word, 1);
  });
  for (Bytecode opcode : {newarray, anewarray, multianewarray})
    a.define(opcode, Top::Empty, [&] { a.delegate<createArray>(); });
}

void allocateInstance(Generator& a) {
  Label slow = a.outOfLine([&a] {
    a.callRuntime<createInstance>();
    a.next(Top::Word, 3);
  });
  Mem top = a.threadField(offsetof(Thread, tlab.top));
  a.loadSite(rsi);
  a.mov(esi, MOKA_FIELD(dword, rsi, Site, klass));
  a.cmp(MOKA_FIELD(byte, rsi, Class, hasFinalizer), 0);
  a.jne(slow);
  a.mov(rax, top);
  a.mov(edx, MOKA_FIELD(dword, rsi, Class, instanceSize));
  a.add(rdx, rax);
  a.cmp(rdx, a.threadField(offsetof(Thread, tlab.end)));
  a.ja(slow);
  a.mov(top, rdx);
  Label clear = a.here();
  a.sub(rdx, 8);
  a.mov(qword_ptr(rdx), 0);
  a.cmp(rdx, rax);
  a.ja(clear);
  a.mov(classOf(rax), esi);
  a.next(Top::Word, 3);
}

// Defines checkcast or instanceof, in its original and its quick form. For null, neither resolves the class.
void defineTypeCheck(Generator& a, Bytecode opcode, int quick) {
  auto skipIfNull = [&] {
    a.test(rax, rax);
    a.jz(a.outOfLine([&a] {
      a.profileType(rax);
      a.next(Top::Word, 3);
    }));
  };
  a.define(opcode, Top::Word, [&] {
    skipIfNull();
    a.push(rax);
    a.runQuickened();
  });
  a.define(quick, Top::Word, [&] {
    skipIfNull();
    a.profileType(rax);
    a.loadSite(rdx);
    a.mov(edx, MOKA_FIELD(dword, rdx, Site, klass));
    a.mov(esi, classOf(rax));
    Label no = a.newLabel();
    a.jumpUnlessSubtype(rsi, rdx, no);
    if (opcode == instanceof) a.mov(eax, 1);
    a.next(Top::Word, 3);
    a.bind(no);
    if (opcode == checkcast) a.callRuntime<raiseClassCast>();
    a.xor_(eax, eax);
    a.next(Top::Word, 3);
  });
}

}  // namespace

void defineObjects(Generator& a) {
  for (Bytecode opcode : {ldc, ldc_w, ldc2_w, getstatic, putstatic, getfield, putfield, invokevirtual, invokespecial,
                          invokestatic, invokeinterface, invokedynamic, new_}) {
    a.define(opcode, Top::Empty, [&] { a.runQuickened(); });
  }
  for (int type = 0; type <= static_cast<int>(BasicType::Reference); type++) defineFields(a, BasicType(type));
  defineArrays(a);
  a.define(kNew, Top::Empty, [&] { allocateInstance(a); });
  defineTypeCheck(a, checkcast, kCheckCast);
  defineTypeCheck(a, instanceof, kInstanceOf);
  a.define(monitorenter, Top::Empty, [&] { a.delegate<enterMonitor>(); });
  a.define(monitorexit, Top::Empty, [&] { a.delegate<exitMonitor>(); });
}

}  // namespace moka::interp
