#include "runtime/object/method.h"

#include "runtime/bytecode/bytecodes.h"
#include "runtime/bytecode/constant_pool.h"
#include "runtime/bytecode/descriptor.h"
#include "runtime/bytecode/slot_liveness.h"
#include "runtime/object/local_types.h"

namespace moka {
namespace {

std::string_view descriptorAt(const void* opaquePool, uint16_t index) {
  const auto& pool = *static_cast<const ConstantPool*>(opaquePool);
  switch (pool.tag(index)) {
    case PoolTag::Integer: return "I";
    case PoolTag::Float: return "F";
    case PoolTag::Long: return "J";
    case PoolTag::Double: return "D";
    case PoolTag::Class:
    case PoolTag::String:
    case PoolTag::MethodHandle:
    case PoolTag::MethodType: return "L";
    case PoolTag::FieldRef:
    case PoolTag::MethodRef:
    case PoolTag::InterfaceMethodRef:
    case PoolTag::Dynamic:
    case PoolTag::InvokeDynamic: return pool.memberDescriptor(index);
    default: return {};
  }
}

}  // namespace

uint32_t signatureHashOf(std::string_view name, std::string_view descriptor) {
  std::hash<std::string_view> hash;
  return hash(name) * 31 + hash(descriptor);
}

Bytes Method::attribute(std::string_view attributeName) const { return attributes.find(pool(), attributeName); }

Attributes Method::codeAttributes() const {
  return {codeStart != nullptr ? handlerTable().data() + handlerTable().size() : nullptr};
}

bool Method::callsSubroutines() const {
  for (int bci = 0; bci < codeLength; bci = Instruction(code(), bci).nextBci()) {
    Instruction instruction(code(), bci);
    if (!instruction.isWellFormed()) break;
    if (instruction.opcode() == Bytecode::jsr || instruction.opcode() == Bytecode::jsr_w) return true;
  }
  return false;
}

Bytes Method::codeAttribute(std::string_view attributeName) const {
  return codeAttributes().find(pool(), attributeName);
}

int Method::lineAt(int bci) const {
  if (isNative()) return -2;
  int line = -1;
  int closestStart = -1;
  // A method may have several tables, each in any order.
  for (Bytes bytes : codeAttributes().findAll(pool(), "LineNumberTable")) {
    ByteReader table(bytes);
    for (int rows = table.u2(); rows > 0 && !table.atEnd(); rows--) {
      int start = table.u2();
      int number = table.u2();
      if (start == bci) return number;
      if (start < bci && start >= closestStart) {
        closestStart = start;
        line = number;
      }
    }
  }
  return line;
}

const SlotLiveness& Method::liveness() {
  const SlotLiveness* known = tryLiveness();
  if (known == nullptr) fatal("malformed bytecode, which was not verified, in " + externalName());
  return *known;
}

const SlotLiveness* Method::tryLiveness() {
  const SlotLiveness* known = cachedLiveness.load(std::memory_order_acquire);
  if (known != nullptr) return known;
  LivenessInput input{code(), maxLocals, maxStack, handlerTable(), descriptorAt, &pool()};
  auto computed = SlotLiveness::compute(input);
  if (computed != nullptr && keepsLocalsForDebugger) {
    LocalTypes types(*this);
    input.keptType = [&](int bci, int local) { return types.visibleAt(bci, local); };
    computed = SlotLiveness::compute(input);
  }
  if (computed == nullptr) return nullptr;
  return cachedLiveness.compare_exchange_strong(known, computed.get()) ? computed.release() : known;
}

std::string Method::externalName() const { return externalMethodName(holder->externalName(), name, descriptor); }

std::string Method::shortName() const { return holder->externalName().append("::").append(name); }

}  // namespace moka
