// The code that lets a debugger stop before any bytecode.
//
// The templates themselves test for nothing. While a debugger needs it, every entry of the dispatch tables is
// pointed at a check instead. That calls beforeBytecode() if the thread or the bytecode is of interest, and then goes
// on through a copy of the original tables, which lies right after them.
#include "interp/debug_hooks.h"
#include "interp/x86/generator.h"
#include "runtime/code/interpreter_entries.h"

namespace moka::interp {
namespace {

uint64_t* dispatchTables = nullptr;
CodeAddress checks[kTopCount][2];  // By the state of the top cache, and by whether the opcode is a return.

void watchBytecodes(bool isOn) {
  constexpr int kEntryCount = 256 * kTopCount;
  static std::atomic<bool> isWatching = false;
  static Mutex mutex{LockRank::Leaf};
  if (isWatching == isOn) return;
  std::lock_guard lock(mutex);
  for (int index = 0; index < kEntryCount; index++) {
    int opcode = index % 256;
    bool returns = opcode < kBytecodeCount && kBytecodeInfo[opcode].has(BytecodeInfo::kReturn);
    auto check = reinterpret_cast<uint64_t>(checks[index / 256][returns]);
    std::atomic_ref<uint64_t>(dispatchTables[index]).store(isOn ? check : dispatchTables[kEntryCount + index]);
  }
  isWatching = isOn;
}

// Calls beforeBytecode() from below the frame's deepest operand, since it may push the arguments of a call.
void emitReport(Generator& a) {
  Label returnNow = a.newLabel();
  a.saveFrame();
  a.movzx(eax, MOKA_FIELD(word, r12, Method, maxLocals));
  a.movzx(ecx, MOKA_FIELD(word, r12, Method, maxStack));
  a.add(ecx, eax);
  a.neg(rcx);
  a.lea(rsp, ptr(rbp, rcx, 3, Generator::kLocal0));
  a.callStub(typed_call::RuntimeAdapter<beforeBytecode>::call);
  a.test(rax, rax);
  a.jnz(returnNow);
  a.reloadFrame();
  a.movzx(ebx, byte_ptr(r13));
  a.jumpToTemplate(Top::Empty);
  a.bind(returnNow);
  a.mov(rax, qword_ptr(rax));
  a.movq(xmm0, rax);
  a.leave();
  a.ret();
}

void emitCheck(Generator& a, Top state, uint8_t interests, Label report) {
  Label goOn = a.newLabel();
  Label stop = a.newLabel();
  a.testInterests(interests);
  a.jnz(stop);
  a.mov(ecx, MOKA_FIELD(dword, r12, Method, stops));
  a.test(ecx, ecx);
  a.jz(goOn);
  a.add(ecx, r13d);
  a.sub(ecx, MOKA_FIELD(dword, r12, Method, quickCode));
  a.cmp(byte_ptr(rcx), 0);
  a.jne(stop);
  a.bind(goOn);
  a.jumpToTemplate(state);
  a.bind(stop);
  a.pushTop(state);
  a.jmp(report);
}

}  // namespace

std::function<void()> defineDebugChecks(Generator& a) {
  constexpr uint8_t kAtAnyBytecode = DebugState::kSteps | DebugState::kRequest;
  constexpr uint8_t kAtReturn = kAtAnyBytecode | DebugState::kExits | DebugState::kWatchedFrames;
  Label report = a.here();
  emitReport(a);
  std::vector<std::pair<CodeAddress*, Label>> exports;
  for (int state = 0; state < kTopCount; state++) {
    for (bool returns : {false, true}) {
      exports.emplace_back(&checks[state][returns], a.here());
      emitCheck(a, Top(state), returns ? kAtReturn : kAtAnyBytecode, report);
    }
  }
  dispatchTables = reinterpret_cast<uint64_t*>(uintptr_t{a.tableOf(Top::Empty)});
  interpreter.watchBytecodes = watchBytecodes;
  return [&a, exports] {
    for (const auto& [address, label] : exports) *address = a.addressOf(label);
  };
}

}  // namespace moka::interp
