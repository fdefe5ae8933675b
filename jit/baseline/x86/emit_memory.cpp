// Emits loads, stores and atomic updates, the zeroing of new objects, and the code that profiles
// classes.
#include <cstddef>

#include "jit/baseline/x86/emitter.h"
#include "runtime/object/heap.h"
#include "runtime/object/profile.h"

namespace moka::jit::baseline {
namespace {

using enum x86::Inst::Id;

constexpr int kLongZeroingBytes = 512;  // From this size on, `rep stos` is faster despite its start-up cost.

}  // namespace

uint32_t Emitter::sizeOf(MemoryType type) const {
  switch (type) {
    case MemoryType::I8:
    case MemoryType::U8: return 1;
    case MemoryType::I16:
    case MemoryType::U16: return 2;
    case MemoryType::I32:
    case MemoryType::U32:
    case MemoryType::F32: return 4;
    case MemoryType::HeapRef: return vm_.compressedReferences ? 4 : 8;
    default: return 8;
  }
}

int Emitter::shiftOf(const Access& access) const {
  return access.type == MemoryType::HeapRef && vm_.compressedReferences ? vm_.referenceShift : 0;
}

x86::Mem Emitter::addressOf(const MachineInstruction& instruction) {
  const Access& access = instruction.access->access;
  const OperandLocation& base = instruction.base().location;
  const OperandLocation& index = instruction.index().location;
  int64_t offset = access.offset + (index.isRegister() ? 0 : index.value->asInteger() * access.scale);
  auto displacement = static_cast<int32_t>(base.isRegister() ? offset : addresses_.bitsOf(base.value, offset));
  uint32_t size = sizeOf(access.type);
  x86::Mem address =
      base.isRegister() ? x86::ptr(general(base.reg(), 8), displacement, size) : absolute(displacement, size);
  if (index.isRegister()) address.setIndex(general(index.reg(), 8), std::countr_zero(access.scale));
  return address;
}

x86::Mem Emitter::accessed(const MachineInstruction& instruction) {
  if (instruction.nullCheck != nullptr)
    outOfLine_.push_back({OutOfLine::Kind::NullTrap, &instruction, {}, {}, offset()});
  return addressOf(instruction);
}

void Emitter::emitLoad(const MachineInstruction& instruction) {
  const Access& access = instruction.node->access;
  x86::Gp result = general(instruction.result, sizeOf(instruction.node->type));
  x86::Mem source = accessed(instruction);
  switch (access.type) {
    case MemoryType::I8:
    case MemoryType::I16: a_.movsx(result, source); break;
    case MemoryType::U8:
    case MemoryType::U16: a_.movzx(result.r32(), source); break;
    case MemoryType::I32: a_.emit(result.size() == 8 ? kIdMovsxd : kIdMov, result, source); break;
    case MemoryType::F32: a_.movss(xmm(instruction.result), source); break;
    case MemoryType::F64: a_.movsd(xmm(instruction.result), source); break;
    default: a_.mov(general(instruction.result, source.size()), source);
  }
  if (shiftOf(access) != 0) a_.shl(result, shiftOf(access));
}

// Returns a register with the value in the form that memory holds. A reference is compressed into the temporary if it
// needs a shift.
Register Emitter::compressed(const MachineInstruction& instruction, Register value) {
  int shift = shiftOf(instruction.node->access);
  if (shift == 0) return value;
  a_.mov(general(instruction.temporary, 8), general(value, 8));
  a_.shr(general(instruction.temporary, 8), shift);
  return instruction.temporary;
}

void Emitter::emitStore(const MachineInstruction& instruction) {
  MemoryType type = instruction.node->access.type;
  uint32_t size = sizeOf(type);
  const OperandLocation& value = instruction.operands[0].location;
  asmjit::InstId id = instruction.fused != nullptr ? integerInstruction(instruction.fused->op)
                      : type == MemoryType::F32    ? kIdMovss
                      : type == MemoryType::F64    ? kIdMovsd
                                                   : kIdMov;
  emitBeforeStore(instruction);
  Source source;
  if (value.isRegister()) {
    source = registerOrMemory(OperandLocation::inRegister(compressed(instruction, value.reg())), size);
  } else {
    int64_t bits = addresses_.bitsOf(value.value);
    source = asmjit::Imm(size == 1 ? static_cast<int8_t>(bits) : size == 2 ? static_cast<int16_t>(bits) : bits);
  }
  a_.emit(id, accessed(instruction), source);
  if (value.isRegister()) emitAfterStore(instruction);
}

void Emitter::emitAtomic(const MachineInstruction& instruction) {
  const Node* node = instruction.node;
  uint32_t size = sizeOf(node->access.type);
  int shift = shiftOf(node->access);
  x86::Gp result = general(instruction.result, 8);
  if (node->op == Op::AtomicTakeBit) {
    x86::Mem word = addressOf(instruction);
    word.setSize(size);
    a_.lock().btr(word, 0);
    a_.setc(result.r8());
    a_.movzx(result.r32(), result.r8());
    return;
  }
  if (node->op != Op::AtomicCas) load(instruction.result, instruction.operands[0].location, sizeOf(node->type));
  emitBeforeStore(instruction);
  if (shift != 0) a_.shr(result, shift);
  if (node->op == Op::AtomicCas) {
    x86::Gp value = general(compressed(instruction, instruction.operands[1].location.reg()), size);
    a_.lock().cmpxchg(addressOf(instruction), value, general(kRax, size));
  } else if (node->op == Op::AtomicAdd) {
    a_.lock().xadd(addressOf(instruction), general(instruction.result, size));
  } else {
    a_.xchg(addressOf(instruction), general(instruction.result, size));
  }
  if (shift != 0) a_.shl(result, shift);
  emitAfterStore(instruction);
}

void Emitter::emitZeroing(const MachineInstruction& instruction) {
  x86::Gp start = general(instruction.operands[0].location.reg(), 8);
  if (instruction.operands[1].constraint != Operand::Constraint::Fixed) {
    auto bytes = static_cast<int32_t>(instruction.node->input(1)->asInteger());
    if (bytes >= 16) a_.xorps(x86::xmm15, x86::xmm15);
    for (int32_t done = 0; done + 16 <= bytes; done += 16) a_.movups(x86::ptr(start, done), x86::xmm15);
    if (bytes % 16 != 0) a_.mov(x86::qword_ptr(start, bytes - 8), 0);
    return;
  }
  OutOfLine slow = addOutOfLine(OutOfLine::Kind::LongZeroing, instruction);
  Label loop = a_.newLabel();
  Label rest = a_.newLabel();
  a_.cmp(x86::rcx, kLongZeroingBytes);
  a_.jae(slow.entry);
  a_.xorps(x86::xmm15, x86::xmm15);
  a_.sub(x86::ecx, 16);
  a_.short_().jb(rest);
  a_.bind(loop);
  a_.movups(x86::ptr(start, x86::rcx), x86::xmm15);
  a_.sub(x86::ecx, 16);
  a_.jae(loop);
  a_.bind(rest);
  a_.test(x86::cl, 8);
  a_.short_().jz(slow.resume);
  a_.movq(x86::qword_ptr(start), x86::xmm15);
  a_.bind(slow.resume);
}

void Emitter::emitLongZeroing() {
  a_.xor_(x86::eax, x86::eax);
  a_.shr(x86::rcx, 3);
  a_.rep().stosq();
}

// Counts the object's class in a TypeProfile. A match with the first row is handled inline. All else goes to a shared
// routine, with the profile in r10 and the class, or 0 for null, in r11.
void Emitter::emitClassProfile(const MachineInstruction& instruction) {
  const Node* profile = instruction.node->input(0);
  x86::Gp object = general(instruction.operands[0].location.reg(), 8);
  OutOfLine slow = addOutOfLine(OutOfLine::Kind::ProfileMiss, instruction);
  a_.xor_(x86::r11d, x86::r11d);
  a_.test(object, object);
  a_.jz(slow.entry);
  a_.mov(x86::r11d, x86::dword_ptr(object, Object::kClassOffset));
  a_.cmp(x86::r11d, absolute(addresses_.bitsOf(profile, offsetof(TypeProfile, classes)), 4));
  a_.jne(slow.entry);
  a_.inc(absolute(addresses_.bitsOf(profile, offsetof(TypeProfile, counts)), 4));
  a_.bind(slow.resume);
}

void Emitter::emitProfileMiss(const OutOfLine& path) {
  if (!profileRoutine_.isValid()) profileRoutine_ = a_.newLabel();
  a_.mov(x86::r10d, addresses_.bitsOf(path.instruction->node->input(0)));
  a_.call(profileRoutine_);
}

// Emits that shared routine. It counts a null, or the row that has the class, claiming an empty row if need be, or else
// `others`.
void Emitter::emitProfileRoutine() {
  auto field = [](size_t offset) { return x86::dword_ptr(x86::r10, static_cast<int32_t>(offset)); };
  auto countAndReturn = [&](size_t offset, const Label& otherwise) {
    a_.inc(field(offset));
    a_.ret();
    a_.bind(otherwise);
  };
  a_.bind(profileRoutine_);
  Label notNull = a_.newLabel();
  a_.test(x86::r11d, x86::r11d);
  a_.short_().jnz(notNull);
  countAndReturn(offsetof(TypeProfile, nulls), notNull);
  for (size_t row = 0; row < sizeof(TypeProfile::classes); row += sizeof(uint32_t)) {
    Label matches = a_.newLabel();
    Label taken = a_.newLabel();
    x86::Mem klass = field(offsetof(TypeProfile, classes) + row);
    a_.cmp(klass, x86::r11d);
    a_.short_().je(matches);
    a_.cmp(klass, 0);
    a_.short_().jne(taken);
    a_.mov(klass, x86::r11d);
    a_.bind(matches);
    countAndReturn(offsetof(TypeProfile, counts) + row, taken);
  }
  countAndReturn(offsetof(TypeProfile, others), a_.newLabel());
}

}  // namespace moka::jit::baseline
