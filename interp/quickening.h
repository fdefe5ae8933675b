// The interpreter's own opcodes, which replace a bytecode in Method::quickCode once it is linked.
//
// Invariant: the operand is written before the opcode, and the slow form reads only the class file's code. So a
// thread that still sees the old opcode is not misled by the new operand.
#pragma once

#include "runtime/bytecode/bytecodes.h"
#include "runtime/thread/thread.h"

namespace moka::interp {

// A field's operand is its offset. That of the others is the index of their Site, but ldc keeps its own.
enum Quick : uint8_t {
  kGetField = kBytecodeCount,  // Both plus the BasicType.
  kPutField = kGetField + kBasicTypeCount - 1,
  kGetStatic = kPutField + kBasicTypeCount - 1,  // The same, by Site. These serve volatile and far fields too.
  kPutStatic = kGetStatic + kBasicTypeCount - 1,
  kInvokeStatic = kPutStatic + kBasicTypeCount - 1,
  kInvokeDirect,
  kInvokeObjectInit,  // Makes the call only for an object with a finalizer.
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
