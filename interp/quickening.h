// Quickening: once a bytecode is linked, it is replaced in Method::quickCode by one of the interpreter's own opcodes,
// which need not check for linking again.
//
// Invariant: the new operand is written before the new opcode, and the original opcode reads its operand only from the
// class file's code. So a thread that still sees the original opcode is not misled by the new operand.
#pragma once

#include "runtime/bytecode/bytecodes.h"
#include "runtime/thread/thread.h"

namespace moka::interp {

// The operand of kGetField and kPutField is the field's offset. The forms of ldc keep their pool index. All others have
// the index of their Site.
enum Quick : uint8_t {
  kGetField = kBytecodeCount,  // Each of these four is the first of a group, to which the field's BasicType is added.
  kPutField = kGetField + kBasicTypeCount - 1,
  // These two find the field through its Site. They also serve instance fields whose offset does not fit 16 bits,
  // stores to volatile ones, and loads of a referent.
  kGetStatic = kPutField + kBasicTypeCount - 1,
  kPutStatic = kGetStatic + kBasicTypeCount - 1,
  kInvokeStatic = kPutStatic + kBasicTypeCount - 1,
  kInvokeDirect,
  kInvokeObjectInit,  // Makes the call only for an object with a finalizer, or if Object has been redefined.
  kInvokeVirtual,
  kInvokeInterface,
  kInvokeChecked,      // Any other call of three bytes: the runtime selects the target.
  kInvokeCheckedLong,  // The same for five bytes.
  kInvokeHandle,
  kInvokeDynamic,
  kNew,
  kCheckCast,
  kInstanceOf,
  kLdcWord,
  kLdcObject,
  kLdcWideWord,
  kLdcWideObject,
  kLdcLong,
  kLdcOther,  // A class or a dynamic constant, in any form of ldc: the runtime pushes it.
};

// Links the bytecode of the top frame, and returns the quick opcode that now runs it.
Result<uint8_t> quicken(Thread& self);

}  // namespace moka::interp
