#include "runtime/x86/foreign_stubs.h"

#include <algorithm>
#include <bit>
#include <cerrno>

#include "runtime/code/frame.h"
#include "runtime/code/x86/calling_convention.h"
#include "runtime/x86/native_return.h"
#include "runtime/x86/stub_assembler.h"

namespace moka::foreign {
namespace {

using namespace x86;  // NOLINT: registers and operands.
using asmjit::Label;
using Kind = Storage::Kind;

constexpr int kRax = 0, kRdx = 2;
constexpr int kRegistersBytes = alignUp(sizeof(CallRegisters), 16);

// glibc keeps errno in the static block of thread-local storage, which lies at one offset from fs in every thread.
Mem errnoOfThread() {
  Mem place = dword_ptr_abs(reinterpret_cast<char*>(&errno) - static_cast<char*>(__builtin_thread_pointer()));
  place.setSegment(fs);
  return place;
}

// Emits a downcall. It reads its arguments as an interpreted caller passes them, from r13 downwards. C preserves that
// register, so they can still be read after the call.
class DowncallEmitter {
 public:
  DowncallEmitter(StubAssembler& assembler, const Method& method, const Downcall& call) : a(assembler), call_(call) {
    int slot = 0;
    for (ArgumentLocation argument : argumentLocations(method)) {
      slots_.push_back(qword_ptr(r13, -8 * slot));
      slot += slotCount(argument.type);
    }
  }

  void emit() {
    passArguments();
    loadSpecial(r11, Storage::kTarget);
    if (!call_.isCritical) {
      a.mov(a.lastFrame(), rbp);
      a.mov(a.threadState(), static_cast<int>(ThreadState::Safe));
    }
    a.call(r11);
    if (call_.capturesErrno) {
      loadSpecial(r11, Storage::kCapturedState);
      a.mov(r10d, errnoOfThread());
      a.mov(dword_ptr(r11), r10d);
    }
    if (call_.results.size() > 1) fillReturnBuffer();
    NativeReturn back(a);
    back.restoreFloatMode();
    if (!call_.isCritical) {
      back.becomeRunning();
      a.mov(a.lastFrame(), 0);
    }
    a.leave();
    a.ret();
    back.emitRareCases();
  }

 private:
  void load(const Gp& to, size_t argument) {
    a.mov(to, slots_[argument]);
    if (argument + 1 < slots_.size() && call_.arguments[argument + 1].kind == Kind::None)
      a.add(to, slots_[argument + 1]);
  }

  void loadSpecial(const Gp& to, int32_t which) {
    load(to, std::ranges::find(call_.arguments, Storage{Kind::Special, which}) - call_.arguments.begin());
  }

  void passArguments() {
    int stackBytes = 0;
    for (Storage place : call_.arguments) {
      if (place.kind == Kind::Stack) stackBytes = std::max(stackBytes, place.index + 8);
    }
    if (stackBytes != 0) a.sub(rsp, stackBytes);
    a.and_(rsp, -16);
    for (size_t i = 0; i < slots_.size(); i++) {
      Storage place = call_.arguments[i];
      if (place.kind == Kind::Integer) load(gpq(place.index), i);
      if (place.kind == Kind::Vector) a.movq(xmm(place.index), slots_[i]);
      if (place.kind == Kind::Stack) {
        load(r10, i);
        a.mov(qword_ptr(rsp, place.index), r10);
      }
    }
  }

  void fillReturnBuffer() {
    loadSpecial(r11, Storage::kReturnBuffer);
    int offset = 0;
    for (Storage result : call_.results) {
      if (result.kind == Kind::Vector) {
        a.movq(qword_ptr(r11, offset), xmm(result.index));
      } else {
        a.mov(qword_ptr(r11, offset), gpq(result.index));
      }
      offset += bufferBytesOf(result);
    }
  }

  StubAssembler& a;  // NOLINT(readability-identifier-naming): as in all code that emits instructions.
  const Downcall& call_;
  std::vector<Mem> slots_;
};

// Pushes the arguments of a compiled caller as an interpreted one would have, and points r13 at the first.
void pushArguments(StubAssembler& a, const Method& method) {
  a.lea(r13, ptr(rsp, -8));
  for (ArgumentLocation argument : argumentLocations(method)) {
    if (argument.onStack) {
      a.push(qword_ptr(rbp, static_cast<int>(sizeof(FrameLink)) + 8 * argument.index));
    } else if (argument.index >= kFirstFloatRegister) {
      a.movq(rax, xmm(argument.index - kFirstFloatRegister));
      a.push(rax);
    } else {
      a.push(gpq(argument.index));
    }
    if (slotCount(argument.type) == 2) a.push(rax);
  }
}

Mem integerIn(const Gp& registers, int number) {
  return qword_ptr(registers, static_cast<int>(offsetof(CallRegisters, integers)) + 8 * number);
}
Mem vectorIn(const Gp& registers, int number) {
  return qword_ptr(registers, static_cast<int>(offsetof(CallRegisters, vectors)) + 8 * number);
}

// Generates the code that all upcalls share. It expects the handler in r11, and the context in r10.
CodeAddress generateUpcallBody() {
  StubAssembler a;
  a.push(rbp);
  a.mov(rbp, rsp);
  a.sub(rsp, kRegistersBytes);
  for (int number : kIntegerArgumentRegisters) a.mov(integerIn(rsp, number), gpq(number));
  for (int number = 0; number < kFloatArgumentCount; number++) a.movq(vectorIn(rsp, number), xmm(number));
  a.lea(rax, ptr(rbp, sizeof(FrameLink)));
  a.mov(qword_ptr(rsp, offsetof(CallRegisters, stack)), rax);
  a.mov(rdi, r10);
  a.mov(rsi, rsp);
  a.call(r11);
  for (int number : {kRax, kRdx}) a.mov(gpq(number), integerIn(rsp, number));
  for (int number : {0, 1}) a.movq(xmm(number), vectorIn(rsp, number));
  a.leave();
  a.ret();
  return a.finish("upcall");
}

CodeAddress generateCallWithRegisters() {
  StubAssembler a;
  a.push(rbp);
  a.mov(rbp, rsp);
  a.push(rbx);
  a.mov(r11, rdi);
  a.mov(rbx, rsi);
  a.sub(rsp, rdx);
  a.and_(rsp, -16);
  a.mov(rcx, rdx);
  a.mov(rsi, qword_ptr(rbx, offsetof(CallRegisters, stack)));
  a.mov(rdi, rsp);
  a.rep().movsb();
  for (int number : kIntegerArgumentRegisters) a.mov(gpq(number), integerIn(rbx, number));
  for (int number = 0; number < kFloatArgumentCount; number++) a.movq(xmm(number), vectorIn(rbx, number));
  a.mov(rax, integerIn(rbx, kRax));  // For a variadic function.
  a.call(r11);
  for (int number : {kRax, kRdx}) a.mov(integerIn(rbx, number), gpq(number));
  for (int number : {0, 1}) a.movq(vectorIn(rbx, number), xmm(number));
  a.mov(rbx, qword_ptr(rbp, -8));
  a.leave();
  a.ret();
  return a.finish("call with registers");
}

}  // namespace

void generateDowncall(Method& method, const Downcall& call) {
  StubAssembler a;
  a.push(rbp);
  a.mov(rbp, rsp);
  pushArguments(a, method);
  Label body = a.here();
  DowncallEmitter(a, method, call).emit();
  Label fromInterpreter = a.here();
  a.push(rbp);
  a.mov(rbp, rsp);
  a.jmp(body);
  method.compiledEntry = a.finish("downcall");
  method.interpretedEntry = a.addressOf(fromInterpreter);
}

CodeAddress generateUpcall(UpcallHandler handler, void* context) {
  static const CodeAddress kBody = generateUpcallBody();
  StubAssembler a;
  a.mov(r10, reinterpret_cast<uint64_t>(context));
  a.mov(r11, reinterpret_cast<uint64_t>(handler));
  a.jmp(kBody);
  return a.finish("upcall entry");
}

void callWithRegisters(const void* function, CallRegisters& registers, size_t stackBytes) {
  static const auto kStub = std::bit_cast<decltype(&callWithRegisters)>(generateCallWithRegisters());
  kStub(function, registers, stackBytes);
}

}  // namespace moka::foreign
