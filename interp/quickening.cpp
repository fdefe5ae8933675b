#include "interp/quickening.h"

#include <cstring>
#include <optional>

#include "interp/debug_hooks.h"
#include "interp/runtime.h"
#include "runtime/bytecode/constant_pool.h"
#include "runtime/code/interpreter_entries.h"
#include "runtime/link/constants.h"
#include "runtime/link/site.h"
#include "runtime/object/well_known.h"

namespace moka::interp {
namespace {

void setOpcode(InterpreterFrame& frame, uint8_t opcode) {
  std::atomic_ref(*const_cast<uint8_t*>(frame.bcp)).store(opcode, std::memory_order_release);
}

// Resolves the constant of an ldc, and chooses the quick opcode. That reads a number from the pool's bytes, and an
// object from the pool's resolved results.
Result<uint8_t> quickenConstant(Thread& self, InterpreterFrame& frame, Instruction instruction) {
  ClassVersion& from = *frame.method->version;
  MOKA_TRY(resolveConstant(self, from, instruction.poolIndex()));
  PoolTag tag = from.pool->tag(instruction.poolIndex());
  bool isWide = instruction.opcode() != Bytecode::ldc;
  uint8_t opcode = isWide ? kLdcWideObject : kLdcObject;
  if (tag == PoolTag::Integer || tag == PoolTag::Float) opcode = isWide ? kLdcWideWord : kLdcWord;
  if (tag == PoolTag::Long || tag == PoolTag::Double) opcode = kLdcLong;
  if (tag == PoolTag::Class || tag == PoolTag::Dynamic) opcode = kLdcOther;
  setOpcode(frame, opcode);
  return opcode;
}

uint8_t invokeOpcode(Instruction instruction, const Site& site) {
  Bytecode opcode = instruction.opcode();
  if (opcode == Bytecode::invokedynamic) return kInvokeDynamic;
  if (opcode == Bytecode::invokestatic) return kInvokeStatic;
  if (opcode == Bytecode::invokeinterface)
    return site.dispatch == Dispatch::Interface ? kInvokeInterface : kInvokeCheckedLong;
  if (site.method->isStatic()) return kInvokeHandle;
  if (site.method->holder == classes.Object && site.method->isConstructor()) return kInvokeObjectInit;
  if (site.checksReceiver || site.dispatch == Dispatch::Interface) return kInvokeChecked;
  return site.dispatch == Dispatch::Virtual ? kInvokeVirtual : kInvokeDirect;
}

}  // namespace

Result<uint8_t> quicken(Thread& self) {
  InterpreterFrame& frame = topFrame(self);
  Instruction instruction(frame.method->code(), frame.bci());
  if (instruction.opcode() <= Bytecode::ldc2_w) return quickenConstant(self, frame, instruction);

  std::optional<HiddenSteps> hidden;
  if (instruction.info().has(BytecodeInfo::kField | BytecodeInfo::kInvoke)) hidden.emplace(self);
  Site& site = *MOKA_TRY(linkSite(self, *frame.method, frame.bci()));
  auto operand = static_cast<uint16_t>(&site - frame.method->sites.get());
  int type = static_cast<int>(site.type);
  uint8_t opcode = 0;
  switch (instruction.opcode()) {
    case Bytecode::getfield:
    case Bytecode::putfield: {
      bool isPut = instruction.opcode() == Bytecode::putfield;
      bool isReferent = site.field->holder == classes.Reference && site.offset == offsets.Reference_referent;
      bool isPlain = site.offset <= UINT16_MAX && !(isPut ? site.isVolatile : isReferent);
      if (isPlain) operand = site.offset;
      Quick byOffset = isPut ? kPutField : kGetField;
      Quick bySite = isPut ? kPutStatic : kGetStatic;
      opcode = (isPlain ? byOffset : bySite) + type;
      break;
    }
    case Bytecode::getstatic: opcode = kGetStatic + type; break;
    case Bytecode::putstatic: opcode = kPutStatic + type; break;
    case Bytecode::new_: opcode = kNew; break;
    case Bytecode::checkcast: opcode = kCheckCast; break;
    case Bytecode:: instanceof: opcode = kInstanceOf; break;
    default: site.resultTable = interpreter.resultTables[type]; opcode = invokeOpcode(instruction, site);
  }
  std::memcpy(const_cast<uint8_t*>(frame.bcp) + 1, &operand, sizeof operand);
  // While the site's class is still being initialised, the original opcode stays, so that other threads come here and
  // wait.
  if (site.state == SiteState::Ready) setOpcode(frame, opcode);
  return opcode;
}

}  // namespace moka::interp
