#include "interp/debug_hooks.h"

#include "interp/runtime.h"
#include "runtime/bytecode/bytecodes.h"
#include "runtime/exec/debugging/events.h"
#include "runtime/exec/debugging/frame_ends.h"
#include "runtime/exec/debugging/interests.h"
#include "runtime/link/site.h"
#include "runtime/thread/async.h"

namespace moka::interp {
namespace {

using debugging::hasRequest;
using debugging::hasStop;
using debugging::StopKind;

Value valueOf(Thread& self, BasicType type, Slot slot) {
  return type == BasicType::Reference ? Value(self.handle(slot.ref)) : Value::primitive(type, slot.bits);
}

// The value at the top of the operand stack. A long or a double is in the first of its two slots.
Value topOperand(Thread& self, InterpreterFrame& frame, BasicType type) {
  return type == BasicType::Void ? Value() : valueOf(self, type, frame.sp[slotCount(type) - 1]);
}

Result<Field*> linkField(Thread& self, InterpreterFrame& frame) {
  HiddenSteps hidden(self);
  return MOKA_TRY(linkSite(self, *frame.method, frame.bci()))->field.get();
}

Result<void> reportField(Thread& self, InterpreterFrame& frame) {
  Field& field = *MOKA_TRY(linkField(self, frame));
  Bytecode opcode = Instruction(frame.method->code(), frame.bci()).opcode();
  BasicType written = opcode == Bytecode::putfield || opcode == Bytecode::putstatic ? field.type : BasicType::Void;
  Handle object = field.isStatic() ? Handle() : self.handle(frame.sp[slotCount(written)].ref);
  if (object || field.isStatic())
    debugging::events::fieldUsed.announce(self, field, object, topOperand(self, frame, written));
  return {};
}

// At each report the debugger may make a request, and the bytecode is then not run after all.
Result<void> reportBytecode(Thread& self, InterpreterFrame& frame) {
  auto stopsFor = [&](StopKind kind) { return !hasRequest(self, frame) && hasStop(*frame.method, frame.bci(), kind); };
  if (self.debug.has(DebugState::kSteps) && !self.debug.hidesSteps) debugging::events::stepped.announce(self);
  if (stopsFor(StopKind::Breakpoint)) debugging::events::breakpointReached.announce(self);
  if (stopsFor(StopKind::FieldWatch)) MOKA_TRY(reportField(self, frame));
  return hasRequest(self, frame) ? Result<void>() : async::pollAndThrow(self);
}

}  // namespace

Result<Slot*> beforeBytecode(Thread& self) {
  InterpreterFrame& frame = topFrame(self);
  if (Slot* result = debugging::serveRequest(self, frame, false)) return result;
  MOKA_TRY(reportBytecode(self, frame));
  bool returns = Instruction(frame.method->code(), frame.bci()).info().has(BytecodeInfo::kReturn);
  if (!returns || hasRequest(self, frame)) return debugging::serveRequest(self, frame, false);
  if (!self.debug.has(DebugState::kExits | DebugState::kWatchedFrames)) return nullptr;
  Value result = topOperand(self, frame, stackType(frame.method->returnType));
  MOKA_TRY(unlockMethod(self));
  return debugging::finishReturn(self, frame, debugging::narrowedResult(*frame.method, result));
}

bool topFrameHasRequest(Thread& self) { return hasRequest(self, topFrame(self)); }

void reportEntry(Thread& self) {
  if (!topFrameHasRequest(self)) debugging::events::methodEntered.announce(self);
}

uint64_t reportNativeReturn(Thread& self, InterpreterFrame& frame, uint64_t resultBits) {
  Value result = valueOf(self, frame.method->returnType, {.bits = resultBits});
  debugging::reportEnd(self, frame, result, false);
  return result.asSlot().bits;
}

}  // namespace moka::interp
