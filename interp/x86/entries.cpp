// The entry points of interpreted and native methods, and the adapters between interpreted and compiled calls.
//
// An interpreted caller passes the Method in r12 and the address of the first argument in r13, with rsp aligned. The
// callee copies the arguments into its own frame before any safepoint.

#include <algorithm>
#include <unordered_map>

#include "interp/debug_hooks.h"
#include "interp/runtime.h"
#include "interp/x86/generator.h"
#include "interp/x86/native_bodies.h"
#include "runtime/base/mutex.h"
#include "runtime/code/dispatch_tables.h"
#include "runtime/code/interpreter_entries.h"
#include "runtime/code/stubs.h"
#include "runtime/code/x86/calling_convention.h"
#include "runtime/link/site.h"
#include "runtime/object/profile.h"
#include "runtime/object/well_known.h"
#include "runtime/x86/jni_stubs.h"

namespace moka::interp {
namespace {

enum Body { kPlain, kSynchronized, kObjectConstructor, kNative, kBodyCount };
// Each body has an entry for each smaller number of argument slots, and one more that copies any number in a loop.
constexpr int kUnrolledSlots = 8;

struct Entries {
  CodeAddress bodies[kBodyCount];  // These expect the frame to be built, with rsp at the last argument.
  CodeAddress interpreted[kBodyCount][kUnrolledSlots + 1];
  CodeAddress uncallable;  // Expects the receiver in rdi.
  CodeAddress interpretedUncallable;
  CodeAddress nullReceiver;
  CodeAddress lazyAdapter;
  CodeAddress toCurrentBody[2];  // For interpreted callers, and for compiled ones.
} entries;

void pushFrame(StubAssembler& a) {
  a.push(rbp);
  a.mov(rbp, rsp);
  a.push(r12);
  a.push(0);
  a.sub(rsp, 16);
}

void emitBegin(Generator& a, Body body) {
  if (body == kSynchronized) a.callStub(typed_call::RuntimeAdapter<lockMethod>::call);
  if (body == kObjectConstructor) a.callStub(typed_call::RuntimeAdapter<registerReceiverIfFinalizable>::call);
  a.mov(r13d, MOKA_FIELD(dword, r12, Method, quickCode));
  a.testInterests(DebugState::kEntries);
  a.jnz(a.outOfLine([&a] { a.delegate<reportEntry>(); }));
  a.next(Top::Empty, 0);
}

// Emits the start of a bytecode method: counts the call, checks that the frame fits the stack, and only then makes room
// for the locals. The slow path may find compiled code, and calls that instead.
void emitBytecodeBody(Generator& a, Body body) {
  Label checked = a.newLabel();
  Label slow = a.outOfLine([&a, checked] {
    a.callStub(typed_call::RuntimeAdapter<beginMethodSlowly>::call);
    a.test(al, al);
    a.jz(checked);
    a.mov(a.savedMethod(), 0);
    a.lea(r13, ptr(rbp, Generator::kLocal0));
    a.and_(rsp, -16);
    a.call(entryCell(false));
    a.leave();
    a.ret();
  });
  a.sub(MOKA_FIELD(dword, r12, Method, invocationBudget), 1);
  a.js(slow);
  a.movzx(eax, MOKA_FIELD(word, r12, Method, maxLocals));
  a.movzx(ecx, MOKA_FIELD(word, r12, Method, maxStack));
  a.add(ecx, eax);
  a.neg(rcx);
  a.lea(rcx, ptr(rbp, rcx, 3, Generator::kLocal0));
  a.cmp(rcx, a.stackLimit());
  a.jb(slow);
  a.bind(checked);
  a.movzx(eax, MOKA_FIELD(word, r12, Method, maxLocals));
  a.neg(rax);
  a.lea(rsp, ptr(rbp, rax, 3, Generator::kLocal0 + 8));
  Label counted = a.newLabel();
  a.mov(eax, MOKA_FIELD(dword, r12, Method, profile));
  a.test(eax, eax);
  a.short_().jz(counted);
  a.inc(MOKA_FIELD(dword, rax, MethodProfile, invocations));
  a.bind(counted);
  emitBegin(a, body);
}

void copyArguments(Generator& a, int slots) {
  if (slots < kUnrolledSlots) {
    for (int i = 0; i < slots; i++) a.push(qword_ptr(r13, -8 * i));
    return;
  }
  a.movzx(ecx, MOKA_FIELD(word, r12, Method, argumentSlots));
  Label copy = a.here();
  a.push(qword_ptr(r13));
  a.sub(r13, 8);
  a.dec(ecx);
  a.jnz(copy);
}

Body bodyOf(const Method& method) {
  if (method.kind == MethodKind::Native) return kNative;
  if (method.holder == classes.Object && method.isConstructor()) return kObjectConstructor;
  return method.isSynchronized() ? kSynchronized : kPlain;
}

CodeAddress interpretedEntryOf(const Method& method) {
  return entries.interpreted[bodyOf(method)][std::min<int>(method.argumentSlots, kUnrolledSlots)];
}

Mem stackArgument(Gp link, int index) { return qword_ptr(link, static_cast<int>(sizeof(FrameLink)) + 8 * index); }

// Builds an interpreted frame straight from the argument registers of a compiled caller.
void pushFrameFromRegisters(StubAssembler& a, const Method& method) {
  pushFrame(a);
  for (ArgumentLocation argument : argumentLocations(method)) {
    bool isFloat = argument.index >= kFirstFloatRegister;
    if (argument.onStack) {
      a.mov(rax, stackArgument(rbp, argument.index));
    } else if (isFloat) {
      a.movq(rax, xmm(argument.index - kFirstFloatRegister));
    } else {
      a.mov(rax, gpq(argument.index));
    }
    for (int i = 0; i < slotCount(argument.type); i++) a.push(rax);
  }
}

// Emits the adapter by which compiled code calls an interpreted method. It needs no frame of its own.
void emitFromCompiled(StubAssembler& a, const Method& method) {
  pushFrameFromRegisters(a, method);
  a.jmp(entries.bodies[bodyOf(method)]);
}

// Methods of one shape share these entries.
void compileJniEntries(Method& method) {
  struct Cells {
    CodeAddress compiled;
    CodeAddress interpreted;
  };
  static Mutex mutex(LockRank::Stubs);
  static std::unordered_map<std::string, Cells> made;
  if (method.replacement != nullptr || (method.isStatic() && method.isSynchronized())) return;
  std::lock_guard lock(mutex);
  Cells& cells = made[jniShapeOf(method) + (method.isStatic() ? " static" : method.isSynchronized() ? " locks" : "")];
  if (cells.compiled == nullptr) {
    StubAssembler a;
    pushFrameFromRegisters(a, method);
    Label body = a.here();
    emitJniBody(a, method);
    Label fromInterpreter = a.here();
    pushFrame(a);
    for (int i = 0; i < method.argumentSlots; i++) a.push(qword_ptr(r13, -8 * i));
    a.jmp(body);
    cells.compiled = a.finish("JNI entry");
    cells.interpreted = a.addressOf(fromInterpreter);
  }
  method.compiledEntry = cells.compiled;
  method.interpretedEntry = cells.interpreted;
}

// Emits the adapter by which the interpreter calls compiled code. To make room for stack arguments it moves the return
// address down, which is safe because the interpreted caller restores its own rsp.
void emitToCompiled(StubAssembler& a, const Method& method) {
  Label mustInterpret = a.newLabel();
  a.test(byte_ptr(r15, offsetof(Thread, debug.interests)), DebugState::kInterpreted);
  a.jnz(mustInterpret);
  std::vector<ArgumentLocation> arguments = argumentLocations(method);
  auto onStack = std::ranges::count(arguments, true, &ArgumentLocation::onStack);
  if (onStack > 0) {
    a.pop(rax);
    a.sub(rsp, alignUp(8 * onStack, 16));
    a.push(rax);
  }
  int slot = 0;
  for (ArgumentLocation argument : arguments) {
    Mem from = qword_ptr(r13, -8 * slot);
    slot += slotCount(argument.type);
    if (argument.onStack) {
      a.mov(rax, from);
      a.mov(qword_ptr(rsp, 8 + 8 * argument.index), rax);
    } else if (isFloating(argument.type)) {
      a.movsd(xmm(argument.index - kFirstFloatRegister), from);
    } else {
      a.mov(gpq(argument.index), from);
    }
  }
  a.jmp(entryCell(true));
  a.bind(mustInterpret);
  a.jmp(interpretedEntryOf(method));
}

// Emits invokeBasic or a linkTo method of MethodHandle. It finds the target and jumps to it with the arguments in
// place. The target ignores the trailing MemberName or NativeEntryPoint.
void emitPrimitive(StubAssembler& a, const Method& method, bool compiled) {
  // JDK 17 passes linkToNative a method handle that makes the call, as its first argument.
  bool callsHandle = method.kind == MethodKind::LinkToNative && classes.NativeEntryPoint == nullptr;
  MethodKind kind = callsHandle ? MethodKind::InvokeBasic : method.kind;
  a.emit(Inst::kIdMov, rbx, compiled ? asmjit::Operand(rdi) : asmjit::Operand(qword_ptr(r13)));
  if (kind != MethodKind::LinkToStatic && kind != MethodKind::LinkToNative) {
    a.test(rbx, rbx);
    Label present = a.newLabel();
    a.jnz(present);
    a.jmp(entries.nullReceiver);
    a.bind(present);
  }
  if (kind == MethodKind::InvokeBasic) {
    loadReference(a, rax, ptr(rbx, offsets.MethodHandle_form));
    loadReference(a, rax, ptr(rax, offsets.LambdaForm_vmentry));
  } else if (!compiled) {
    a.mov(rax, qword_ptr(r13, -8 * (method.argumentSlots - 1)));
  } else {
    ArgumentLocation last = argumentLocations(method).back();
    if (last.onStack) {
      a.mov(rax, qword_ptr(rsp, 8 + 8 * last.index));
    } else {
      a.mov(rax, gpq(last.index));
    }
  }
  a.mov(r12, qword_ptr(rax, kind == MethodKind::LinkToNative ? offsets.NativeEntryPoint_downcallStubAddress
                                                             : offsets.MemberName_vmtarget));
  Label selected = a.newLabel();
  if (kind == MethodKind::LinkToVirtual || kind == MethodKind::LinkToInterface) {
    Label throughInterface = a.newLabel();
    a.mov(ebx, dword_ptr(rbx, Object::kClassOffset));
    a.movsxd(r10, MOKA_FIELD(dword, r12, Method, tableIndex));
    a.test(r10, r10);
    a.js(selected);
    a.mov(r11d, MOKA_FIELD(dword, r12, Method, holder));
    a.test(MOKA_FIELD(word, r11, Class, flags), access::kInterface);
    a.jnz(throughInterface);
    a.mov(r12d, dword_ptr(rbx, r10, 2, Class::vtableOffset(0)));
    a.jmp(selected);
    a.bind(throughInterface);
    Label implemented = a.newLabel();
    findSupertype(a, rax, rbx, r11);
    a.xor_(r12d, r12d);
    a.cmp(r11d, dword_ptr(rax));
    a.je(implemented);
    a.jmp(entries.uncallable);
    a.bind(implemented);
    a.mov(eax, MOKA_FIELD(dword, rax, Supertype, methods));
    a.mov(r12d, dword_ptr(rax, r10, 2));
    if (kind == MethodKind::LinkToVirtual) {
      a.cmp(MOKA_FIELD(byte, r12, Method, kind), static_cast<int>(MethodKind::NotPublic));
      a.jne(selected);
      a.mov(r12d, MOKA_FIELD(dword, r12, NotPublicStandIn, original));
    }
  }
  a.bind(selected);
  a.jmp(entryCell(compiled));
}

enum class Adapter : char { FromCompiled, ToCompiled, InterpretedPrimitive, CompiledPrimitive };

// Returns the adapter of this kind for the method. Methods whose arguments have the same types share one, which is
// generated on first use.
CodeAddress adapterFor(Adapter adapter, const Method& method) {
  static Mutex mutex(LockRank::Stubs);
  static std::unordered_map<std::string, CodeAddress> made;
  std::string shape = {static_cast<char>(adapter), static_cast<char>(method.kind), static_cast<char>(bodyOf(method))};
  for (ArgumentLocation argument : argumentLocations(method)) {
    shape += argument.type == BasicType::Reference ? 'I' : descriptorChar(argument.type);
  }
  std::lock_guard lock(mutex);
  CodeAddress& code = made[shape];
  if (code != nullptr) return code;
  StubAssembler a;
  if (adapter == Adapter::FromCompiled) emitFromCompiled(a, method);
  if (adapter == Adapter::ToCompiled) emitToCompiled(a, method);
  if (adapter >= Adapter::InterpretedPrimitive) emitPrimitive(a, method, adapter == Adapter::CompiledPrimitive);
  return code = a.finish("adapter");
}

void installAdapter(Method* method) {
  CodeAddress lazy = entries.lazyAdapter;
  bool isPrimitive = method->kind >= MethodKind::InvokeBasic;
  method->compiledEntry.compare_exchange_strong(
      lazy, adapterFor(isPrimitive ? Adapter::CompiledPrimitive : Adapter::FromCompiled, *method));
}

// Emits the code that a method's compiled entry leads to at first. It saves the argument registers, installs the real
// adapter, and jumps to it.
void emitLazyAdapter(Generator& a) {
  constexpr int kSize = 8 * (6 + kFloatArgumentCount) + 8;
  a.sub(rsp, kSize);
  for (int i = 0; i < 6; i++) a.mov(qword_ptr(rsp, 8 * i), gpq(kIntegerArgumentRegisters[i]));
  for (int i = 0; i < kFloatArgumentCount; i++) a.movsd(qword_ptr(rsp, 48 + 8 * i), xmm(i));
  a.mov(rdi, r12);
  a.callC(installAdapter);
  for (int i = 0; i < 6; i++) a.mov(gpq(kIntegerArgumentRegisters[i]), qword_ptr(rsp, 8 * i));
  for (int i = 0; i < kFloatArgumentCount; i++) a.movsd(xmm(i), qword_ptr(rsp, 48 + 8 * i));
  a.add(rsp, kSize);
  a.jmp(entryCell(true));
}

// Emits an entry that calls a throwing function without building a frame, so that the exception seems to come from the
// caller.
template <auto Function>
Label emitThrowingEntry(Generator& a) {
  Label entry = a.here();
  a.mov(rsi, r12);
  a.mov(rdx, rdi);
  a.mov(r11, reinterpret_cast<uint64_t>(typed_call::RuntimeAdapter<Function>::call));
  a.jmp(stubs.callRuntime);
  return entry;
}

// Points both of the method's entry cells at the interpreter, or if it has been redefined, at its current body.
void resetEntries(Method& method) {
  if (method.replacement != nullptr) {
    method.interpretedEntry = entries.toCurrentBody[false];
    method.compiledEntry = entries.toCurrentBody[true];
    return;
  }
  if (method.kind >= MethodKind::Abstract && method.kind <= MethodKind::Deleted) {
    method.interpretedEntry = entries.interpretedUncallable;
    method.compiledEntry = entries.uncallable;
    return;
  }
  method.compiledEntry.store(entries.lazyAdapter, std::memory_order_release);
  method.interpretedEntry.store(method.kind >= MethodKind::InvokeBasic
                                    ? adapterFor(Adapter::InterpretedPrimitive, method)
                                    : interpretedEntryOf(method),
                                std::memory_order_release);
}

}  // namespace

std::function<void()> defineEntries(Generator& a) {
  std::vector<std::pair<CodeAddress*, Label>> exports;
  auto exportHere = [&](CodeAddress& address) { exports.emplace_back(&address, a.here()); };

  Label nativeBody = a.newLabel();
  for (int body = 0; body < kBodyCount; body++) {
    for (int slots = 0; slots <= kUnrolledSlots; slots++) {
      exportHere(entries.interpreted[body][slots]);
      pushFrame(a);
      copyArguments(a, slots);
      if (slots == kUnrolledSlots) exportHere(entries.bodies[body]);
      if (body != kNative) {
        emitBytecodeBody(a, Body(body));
      } else if (slots < kUnrolledSlots) {
        a.jmp(nativeBody);
      }
    }
  }
  a.bind(nativeBody);
  std::function<void()> publishNativeBody = emitNativeBody(a);
  exportHere(entries.interpretedUncallable);
  a.mov(rdi, qword_ptr(r13));
  exports.emplace_back(&entries.uncallable, emitThrowingEntry<throwUncallable>(a));
  exports.emplace_back(&entries.nullReceiver, emitThrowingEntry<throwNullPointer>(a));
  exportHere(entries.lazyAdapter);
  emitLazyAdapter(a);
  for (bool compiled : {false, true}) {
    exportHere(entries.toCurrentBody[compiled]);
    a.mov(r12d, MOKA_FIELD(dword, r12, Method, replacement));
    a.jmp(entryCell(compiled));
  }

  exportHere(interpreter.catchException);
  a.reloadFrame();
  a.mov(rax, a.pendingException());
  a.mov(a.pendingException(), 0);
  a.next(Top::Word, 0);
  exportHere(interpreter.reexecute);
  a.reloadFrame();
  a.next(Top::Empty, 0);
  exportHere(interpreter.rethrow);
  a.reloadFrame();
  a.callRuntime<throwPending>();
  exportHere(interpreter.afterCall[0]);
  resumeAfterCall(a, 3);
  exportHere(interpreter.afterCall[1]);
  resumeAfterCall(a, 5);
  exportHere(interpreter.beginMethod);
  Label locks = a.newLabel();
  a.reloadFrame();
  a.test(MOKA_FIELD(byte, r12, Method, flags), access::kSynchronized);
  a.jnz(locks);
  emitBegin(a, kPlain);
  a.bind(locks);
  emitBegin(a, kSynchronized);

  interpreter.resetEntries = resetEntries;
  interpreter.toCompiled = [](const Method& method) { return adapterFor(Adapter::ToCompiled, method); };
  interpreter.compileJniEntries = compileJniEntries;
  return [&a, exports, publishNativeBody] {
    publishNativeBody();
    for (const auto& [address, label] : exports) *address = a.addressOf(label);
  };
}

}  // namespace moka::interp
