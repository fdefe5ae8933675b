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

// The state of the top cache: which type of operand is in a register, if any. Word, which is an int or a reference, and
// Long are in rax. Float and Double are in xmm0.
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
  // The offset of local 0 from rbp. Later locals lie below it.
  static constexpr int kLocal0 = -static_cast<int>(sizeof(InterpreterFrame)) - 8;

  Generator();

  // Defines the template of an opcode. `body` emits it: that code finds the top operand as `in` says, and ends with
  // next() or a jump.
  void define(int opcode, Top in, const std::function<void()>& body);
  void define(Bytecode opcode, Top in, const std::function<void()>& body) {
    define(static_cast<int>(opcode), in, body);
  }
  // Advances by `length` bytes and dispatches the next bytecode, with the top cache in state `out`.
  void next(Top out, int length);
  void jumpToOpcode(Top state);       // Dispatches the opcode in rbx.
  void jumpToTemplate(Top state);     // The same, but past any check for a debugger.
  void runQuickened();                // Links the present bytecode, and runs its quick form.
  void testInterests(uint8_t anyOf);  // Clears the zero flag if the thread has one of them: see DebugState.
  uint32_t tableOf(Top state) const { return lowAddress(&tables_[256 * static_cast<int>(state)]); }
  void fillTables();  // Fills the dispatch tables. Call it after finish(), when the code has its address.

  void pushTop(Top state);
  void popTop(Top state);
  void loadTop(Top state, Mem from);
  void storeTop(Top state, Mem to);

  static Mem frameField(size_t offset) { return qword_ptr(rbp, static_cast<int>(offset - sizeof(InterpreterFrame))); }
  static Mem savedSp() { return frameField(offsetof(InterpreterFrame, sp)); }
  static Mem savedBcp() { return frameField(offsetof(InterpreterFrame, bcp)); }
  static Mem savedMethod() { return frameField(offsetof(InterpreterFrame, method)); }
  static Mem savedResultTable() { return frameField(offsetof(InterpreterFrame, resultTable)); }
  // Write the bytecode pointer and the stack pointer to the frame, where C++ reads them, and load the registers back
  // from it.
  void saveFrame();
  void reloadFrame();

  // Calls a C++ function, with any arguments after the thread in rsi and rdx. The bytecode may have popped operands but
  // must not have pushed any, because the collector takes the slots' types from the state before it.
  template <auto Function>
  void callRuntime() {
    saveFrame();
    callStub(typed_call::RuntimeAdapter<Function>::call);
  }
  void callStub(RuntimeFunction function);

  // Calls a C++ function that executes the whole bytecode, and then dispatches the next one.
  template <auto Function>
  void delegate() {
    callRuntime<Function>();
    reloadFrame();
    next(Top::Empty, 0);
  }

  // Returns the label of code for a rare case, which `body` emits after all the templates.
  Label outOfLine(std::function<void()> body);
  void emitOutOfLine();

  void nullCheck(Gp object);
  void loadValue(BasicType type, Mem from);  // Loads a field or an element into the top cache.
  void storeValue(BasicType type, Mem to);   // Stores the top cache, with the write barrier. Uses rdx, rdi and r8.
  // Loads the address of the Site whose index is the quick bytecode's operand.
  void loadSite(Gp to);
  void jumpUnlessSubtype(Gp klass, Gp type, Label no);  // Uses r8 and r9.
  void loadProfileCell(Gp to);  // Finds this bytecode's counters. The method must have a profile. Uses r8.
  void profileType(Gp object);  // Preserves rax, rcx, rdx, rsi and rdi.

  Label nullPointer;
  Label illegalOpcode;

 private:
  void jumpThrough(uint32_t table);
  void compareRanks(Mem slot);

  uint64_t* tables_;  // The dispatch tables, and then a copy of them that never changes.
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
// Emits the entry points of methods. Call the returned function once the code has its address, to publish them.
std::function<void()> defineEntries(Generator& a);
// The same for the checks that a debugger needs.
std::function<void()> defineDebugChecks(Generator& a);

}  // namespace moka::interp
