// The assembler in which the interpreter's templates are written.
//
// Registers: r12 the Method, r13 the bytecode pointer, rsp the operand stack, rbx the next opcode. The top operand
// may be cached in rax or xmm0, and there is one dispatch table for each state of that cache.
#pragma once

#include <functional>

#include "runtime/bytecode/bytecodes.h"
#include "runtime/code/frame.h"
#include "runtime/exec/runtime_calls.h"
#include "runtime/x86/stub_assembler.h"

namespace moka::interp {

using namespace x86;  // NOLINT: registers and operands.
using asmjit::Label;

// Word is an int or a reference, in rax like Long. Float and Double are in xmm0.
enum class Top : uint8_t { Empty, Word, Long, Float, Double };
inline constexpr int kTopCount = 5;

constexpr Top topOf(BasicType type) {
  switch (type) {
    case BasicType::Void: return Top::Empty;
    case BasicType::Long: return Top::Long;
    case BasicType::Float: return Top::Float;
    case BasicType::Double: return Top::Double;
    default: return Top::Word;
  }
}

#define MOKA_FIELD(size, base, Type, field) size##_ptr(base, offsetof(Type, field))

class Generator : public StubAssembler {
 public:
  static constexpr int kLocal0 = -static_cast<int>(sizeof(InterpreterFrame)) - 8;

  Generator();

  // `body` finds the top operand as `in` says, and ends in next() or a jump.
  void define(int opcode, Top in, const std::function<void()>& body);
  void define(Bytecode opcode, Top in, const std::function<void()>& body) {
    define(static_cast<int>(opcode), in, body);
  }
  void next(Top out, int length);
  void jumpToOpcode(Top state);  // The one in rbx.
  uint32_t tableOf(Top state) const { return lowAddress(&tables_[256 * static_cast<int>(state)]); }
  void fillTables();  // After finish().

  void pushTop(Top state);
  void popTop(Top state);
  void loadTop(Top state, Mem from);
  void storeTop(Top state, Mem to);

  static Mem frameField(size_t offset) { return qword_ptr(rbp, static_cast<int>(offset - sizeof(InterpreterFrame))); }
  static Mem savedSp() { return frameField(offsetof(InterpreterFrame, sp)); }
  static Mem savedBcp() { return frameField(offsetof(InterpreterFrame, bcp)); }
  static Mem savedMethod() { return frameField(offsetof(InterpreterFrame, method)); }
  static Mem savedResultTable() { return frameField(offsetof(InterpreterFrame, resultTable)); }
  void saveFrame();
  void reloadFrame();

  // The arguments are in rsi and rdx. The operand stack must be a prefix of what it was before the bytecode.
  template <auto Function>
  void callRuntime() {
    saveFrame();
    callStub(typed_call::RuntimeAdapter<Function>::call);
  }
  void callStub(RuntimeFunction function);

  // For a function that completes the bytecode itself.
  template <auto Function>
  void delegate() {
    callRuntime<Function>();
    reloadFrame();
    next(Top::Empty, 0);
  }

  // Code that is emitted after all templates.
  Label outOfLine(std::function<void()> body);
  void emitOutOfLine();

  void nullCheck(Gp object);
  void loadValue(BasicType type, Mem from);  // Into the top cache.
  void storeValue(BasicType type, Mem to);   // From it. Uses rdx.
  void loadSite(Gp to);
  void jumpUnlessSubtype(Gp klass, Gp type, Label no);  // Uses r8 and r9.
  void loadProfileCell(Gp to);                          // The method has a profile. Uses r8.
  void profileType(Gp object);                          // Preserves rax, rcx, rdx, rsi and rdi.

  Label nullPointer;
  Label illegalOpcode;

 private:
  uint64_t* tables_;
  std::vector<Label> entries_;
  std::vector<std::pair<Label, std::function<void()>>> outOfLine_;
};

// Leaves in `entry` the address where `klass` would list the hashed supertype `type`.
void findSupertype(StubAssembler& a, Gp entry, Gp klass, Gp type);
void loadReference(StubAssembler& a, Gp to, Mem from);
Mem entryCell(bool compiled);  // Of the Method in r12.
// Goes on after an invoke of this length, with its result in the top cache.
void resumeAfterCall(Generator& a, int length);

void defineArithmetic(Generator& a);  // Constants, locals, the stack, arithmetic and conversions.
void defineControl(Generator& a);     // Branches, switches, returns and exceptions.
void defineObjects(Generator& a);     // Fields, arrays, allocation, type checks and locks.

void defineInvokes(Generator& a);
// The ways into a method. The result publishes the entries once the code is placed.
std::function<void()> defineEntries(Generator& a);

}  // namespace moka::interp
