#include "jit/frontend/facts.h"

#include "runtime/object/heap.h"
#include "runtime/object/well_known.h"

namespace moka::jit {
namespace {

// The program may be writing a stable field while the compiler reads it.
template <typename Integer>
Integer readAtomically(const void* address) {
  return __atomic_load_n(static_cast<const Integer*>(address), __ATOMIC_ACQUIRE);
}

}  // namespace

uint32_t keyOf(const Field& field) {
  return signatureHashOf(field.name, field.holder->isHidden ? field.descriptor : field.holder->name) | 1;
}

int64_t readBits(const void* address, MemoryType type) {
  switch (type) {
    case MemoryType::I8: return readAtomically<int8_t>(address);
    case MemoryType::U8: return readAtomically<uint8_t>(address);
    case MemoryType::I16: return readAtomically<int16_t>(address);
    case MemoryType::U16: return readAtomically<uint16_t>(address);
    case MemoryType::I32:
    case MemoryType::F32: return readAtomically<int32_t>(address);
    case MemoryType::U32: return readAtomically<uint32_t>(address);
    default: return readAtomically<int64_t>(address);
  }
}

Method* methodOfMember(Object* memberName) {
  return memberName != nullptr ? memberName->at<Method*>(offsets.MemberName_vmtarget) : nullptr;
}

Method* methodOfHandle(Object* methodHandle) {
  return methodOfMember(heap::load(heap::load(methodHandle, offsets.MethodHandle_form), offsets.LambdaForm_vmentry));
}

}  // namespace moka::jit
