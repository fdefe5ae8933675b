// Emits arithmetic, conversions, comparisons and conditional moves.
#include "jit/baseline/x86/emitter.h"
#include "runtime/base/check.h"

namespace moka::jit::baseline {
namespace {

using x86::Inst::Id;
using enum x86::Inst::Id;

constexpr int kRoundWithoutException = 8;

bool isIn(const Operand& operand, Register reg) {
  return operand.location.isRegister() && operand.location.reg() == reg;
}

Id byPrecision(Type type, Id forFloat, Id forDouble) { return type == Type::F32 ? forFloat : forDouble; }

// The condition code to test after cmp or ucomis. For floats, Eq and Ne must also test the parity flag, which means
// unordered.
x86::CondCode conditionCode(Cond cond, Type operands) {
  using enum x86::CondCode;
  constexpr x86::CondCode kCodes[] = {kE, kNE, kL, kGE, kLE, kG, kB, kAE, kBE, kA};
  if (isFloat(operands) && cond == Cond::Gt) return kA;
  if (isFloat(operands) && cond == Cond::Ge) return kAE;
  return kCodes[static_cast<int>(cond)];
}

bool dependsOnParity(Cond cond, Type operands) { return isFloat(operands) && (cond == Cond::Eq || cond == Cond::Ne); }

// Which of its two operands a two-address instruction overwrites with the result. It is the second only if that shares
// the result's register, which instruction selection allows only for commutative operations.
size_t overwrittenOperand(const MachineInstruction& instruction) {
  return !isIn(instruction.operands[0], instruction.result) && isIn(instruction.operands[1], instruction.result) ? 1
                                                                                                                 : 0;
}

}  // namespace

asmjit::InstId Emitter::integerInstruction(Op op) {
  switch (op) {
    case Op::Add: return kIdAdd;
    case Op::Sub: return kIdSub;
    case Op::Mul: return kIdImul;
    case Op::And: return kIdAnd;
    case Op::Or: return kIdOr;
    case Op::Xor: return kIdXor;
    case Op::Shl: return kIdShl;
    case Op::Shr: return kIdSar;
    case Op::UShr: return kIdShr;
    case Op::RotateLeft: return kIdRol;
    case Op::Neg: return kIdNeg;
    case Op::ByteSwap: return kIdBswap;
    case Op::PopCount: return kIdPopcnt;
    case Op::LeadingZeros: return kIdLzcnt;
    case Op::TrailingZeros: return kIdTzcnt;
    default: MOKA_UNREACHABLE();
  }
}

void Emitter::emitIntegerBinary(const MachineInstruction& instruction) {
  Op op = instruction.node->op;
  uint32_t size = sizeOf(instruction.node->type);
  x86::Gp result = general(instruction.result, size);
  size_t first = overwrittenOperand(instruction);
  const OperandLocation& left = instruction.operands[first].location;
  const OperandLocation& right = instruction.operands[1 - first].location;
  bool hasImmediate =
      right.kind == OperandLocation::Kind::Constant && right.value->isConst() && isImmediate(right.value);
  auto immediate = static_cast<int32_t>(hasImmediate ? right.value->asInteger() : 0);
  x86::Gp wide = general(left.reg(), 8);

  if (op == Op::Mul && left.isRegister() && (immediate == 3 || immediate == 5 || immediate == 9)) {
    a_.lea(result, x86::ptr(wide, wide, std::countr_zero(static_cast<uint32_t>(immediate - 1))));
  } else if (op == Op::Mul && hasImmediate) {
    a_.emit(kIdImul, result, registerOrMemory(left, size), asmjit::Imm(immediate));
  } else if (op == Op::And && (immediate == UINT8_MAX || immediate == UINT16_MAX)) {
    a_.emit(kIdMovzx, result.r32(), registerOrMemory(left, immediate == UINT8_MAX ? 1 : 2));
  } else if (op == Op::Add && left.isRegister() && left.reg() != instruction.result &&
             (hasImmediate || right.isRegister())) {
    a_.lea(result, hasImmediate ? x86::ptr(wide, immediate) : x86::ptr(wide, general(right.reg(), 8)));
  } else {
    load(instruction.result, left, size);
    a_.emit(integerInstruction(op), result, anyForm(instruction, 1 - first, size));
  }
}

void Emitter::emitFloatBinary(const MachineInstruction& instruction) {
  Type type = instruction.node->type;
  Op op = instruction.node->op;
  Id id = op == Op::Add   ? byPrecision(type, kIdAddss, kIdAddsd)
          : op == Op::Sub ? byPrecision(type, kIdSubss, kIdSubsd)
          : op == Op::Mul ? byPrecision(type, kIdMulss, kIdMulsd)
                          : byPrecision(type, kIdDivss, kIdDivsd);
  size_t first = overwrittenOperand(instruction);
  load(instruction.result, instruction.operands[first].location, 8);
  a_.emit(id, xmm(instruction.result), registerOrMemory(instruction, 1 - first, sizeOf(type)));
}

// Emits Div, Rem and MulHigh, which use rdx:rax.
void Emitter::emitWideArithmetic(const MachineInstruction& instruction) {
  uint32_t size = sizeOf(instruction.node->type);
  bool divides = instruction.node->op != Op::MulHigh;
  if (divides && size == 4) a_.cdq();
  if (divides && size == 8) a_.cqo();
  a_.emit(divides ? kIdIdiv : kIdImul, general(kRdx, size), general(kRax, size),
          registerOrMemory(instruction, 1, size));
}

void Emitter::emitShift(const MachineInstruction& instruction) {
  Op op = instruction.node->op;
  uint32_t size = sizeOf(instruction.node->type);
  x86::Gp result = general(instruction.result, size);
  const Operand& count = instruction.operands[1];
  if (count.constraint != Operand::Constraint::Fixed && count.location.isRegister()) {
    a_.emit(op == Op::Shl   ? kIdShlx
            : op == Op::Shr ? kIdSarx
                            : kIdShrx,
            result, registerOrMemory(instruction, 0, size), general(count.location.reg(), size));
    return;
  }
  load(instruction.result, instruction.operands[0].location, size);
  a_.emit(
      integerInstruction(op), result,
      count.location.isRegister() ? Source(x86::cl) : Source(asmjit::Imm(count.value->asInteger() & (8 * size - 1))));
}

// Emits a float operation in place, on a copy of its operand. These instructions keep the upper part of their target,
// and would otherwise wait for that register's previous value.
void Emitter::emitFloatUnary(const MachineInstruction& instruction) {
  const Node* node = instruction.node;
  x86::Xmm result = xmm(instruction.result);
  uint64_t sign = uint64_t{1} << (8 * sizeOf(node->type) - 1);
  load(instruction.result, instruction.operands[0].location, 8);
  switch (node->op) {
    case Op::Neg: a_.xorps(result, pooled(sign, 16)); break;
    case Op::Abs: a_.andps(result, pooled(sign - 1, 16)); break;
    case Op::Sqrt: a_.emit(byPrecision(node->type, kIdSqrtss, kIdSqrtsd), result, result); break;
    case Op::Round:
      a_.roundsd(result, result, static_cast<int>(node->get<payload::Rounding>()) | kRoundWithoutException);
      break;
    case Op::Fma:
      a_.emit(byPrecision(node->type, kIdVfmadd231ss, kIdVfmadd231sd), result,
              xmm(instruction.operands[1].location.reg()), registerOrMemory(instruction, 2, sizeOf(node->type)));
      break;
    default: a_.emit(byPrecision(node->type, kIdCvtsd2ss, kIdCvtss2sd), result, result);
  }
}

void Emitter::emitConvert(const MachineInstruction& instruction) {
  Type to = instruction.node->type;
  Type from = instruction.node->input(0)->type;
  if (isFloat(to) && isFloat(from)) return emitFloatUnary(instruction);
  Register source = instruction.operands[0].location.reg();
  Register result = instruction.result;
  if (isFloat(to)) {
    a_.xorps(xmm(result), xmm(result));
    a_.emit(byPrecision(to, kIdCvtsi2ss, kIdCvtsi2sd), xmm(result), general(source, sizeOf(from)));
  } else if (!isFloat(from)) {
    a_.emit(to == Type::I64 ? kIdMovsxd : kIdMov, general(result, sizeOf(to)), general(source, 4));
  } else {
    // The instruction gives the most negative integer for NaN and for values out of range. Only for that value does
    // `cmp 1` overflow, which leads to the code that corrects it.
    OutOfLine slow = addOutOfLine(OutOfLine::Kind::Saturate, instruction);
    a_.emit(byPrecision(from, kIdCvttss2si, kIdCvttsd2si), general(result, sizeOf(to)), xmm(source));
    a_.cmp(general(result, sizeOf(to)), 1);
    a_.jo(slow.entry);
    a_.bind(slow.resume);
  }
}

// Corrects a failed conversion to Java's result: the most negative integer stays for a negative value, a positive one
// gives the largest, and NaN gives 0.
void Emitter::emitSaturation(const OutOfLine& path) {
  const MachineInstruction& instruction = *path.instruction;
  x86::Gp result = general(instruction.result, sizeOf(instruction.node->type));
  a_.xorps(x86::xmm15, x86::xmm15);
  a_.emit(byPrecision(instruction.node->input(0)->type, kIdUcomiss, kIdUcomisd), x86::xmm15,
          xmm(instruction.operands[0].location.reg()));
  a_.ja(path.resume);
  a_.not_(result);
  a_.jnp(path.resume);
  a_.xor_(result.r32(), result.r32());
}

void Emitter::emitComparison(const MachineInstruction& instruction) {
  Type type = instruction.node->input(0)->type;
  uint32_t size = sizeOf(type);
  Source left = registerOrMemory(instruction, 0, size);
  Source right = anyForm(instruction, 1, size);
  if (isFloat(type)) {
    a_.emit(byPrecision(type, kIdUcomiss, kIdUcomisd), left, right);
  } else if (instruction.fused != nullptr) {
    if (right.isMem()) {
      a_.emit(kIdTest, right, left);
    } else {
      a_.emit(kIdTest, left, right);
    }
  } else if (left.isReg() && right.isImm() && right.as<asmjit::Imm>().value() == 0) {
    a_.emit(kIdTest, left, left);
  } else {
    a_.emit(kIdCmp, left, right);
  }
}

void Emitter::jumpIf(Cond cond, Type operands, const Label& target) {
  if (!dependsOnParity(cond, operands)) {
    a_.j(conditionCode(cond, operands), target);
  } else if (cond == Cond::Ne) {
    a_.jne(target);
    a_.jp(target);
  } else {
    Label unordered = a_.newLabel();
    a_.short_().jp(unordered);
    a_.je(target);
    a_.bind(unordered);
  }
}

void Emitter::emitSetFlag(const MachineInstruction& instruction) {
  Type operands = instruction.node->input(0)->type;
  x86::Gp result = general(instruction.result, 4);
  emitComparison(instruction);
  if (!dependsOnParity(instruction.cond, operands)) {
    a_.set(conditionCode(instruction.cond, operands), result.r8());
    a_.movzx(result, result.r8());
    return;
  }
  Label unordered = a_.newLabel();
  a_.mov(result, instruction.cond == Cond::Ne ? 1 : 0);
  a_.short_().jp(unordered);
  a_.set(conditionCode(instruction.cond, operands), result.r8());
  a_.bind(unordered);
}

void Emitter::emitSelect(const MachineInstruction& instruction) {
  Type operands = instruction.node->input(0)->type;
  uint32_t size = sizeOf(instruction.node->type);
  const Operand* ifTrue = &instruction.operands[2];
  const Operand* ifFalse = &instruction.operands[3];
  Cond cond = instruction.cond;
  if (isIn(*ifTrue, instruction.result) || (isNumber(ifTrue->value) && !isIn(*ifFalse, instruction.result))) {
    std::swap(ifTrue, ifFalse);
    cond = negate(cond, operands);
  }
  emitComparison(instruction);
  load(instruction.result, ifFalse->location, size);
  a_.emit(x86::Inst::cmovccFromCond(conditionCode(cond, operands)), general(instruction.result, size),
          registerOrMemory(ifTrue->location, size));
}

void Emitter::emitArithmetic(const MachineInstruction& instruction) {
  const Node* node = instruction.node;
  bool floats = isFloat(node->type);
  uint32_t size = sizeOf(node->type);
  const OperandLocation& input = instruction.operands[0].location;
  x86::Gp result = general(instruction.result, size);
  switch (node->op) {
    case Op::Add:
    case Op::Sub:
    case Op::Mul:
    case Op::And:
    case Op::Or:
    case Op::Xor:
      if (floats) return emitFloatBinary(instruction);
      return emitIntegerBinary(instruction);
    case Op::Div:
    case Op::Rem:
    case Op::MulHigh:
      if (floats) return emitFloatBinary(instruction);
      return emitWideArithmetic(instruction);
    case Op::Shl:
    case Op::Shr:
    case Op::UShr:
    case Op::RotateLeft: return emitShift(instruction);
    case Op::Abs:
    case Op::Sqrt:
    case Op::Round:
    case Op::Fma: return emitFloatUnary(instruction);
    case Op::Neg:
    case Op::ByteSwap:
      if (floats) return emitFloatUnary(instruction);
      load(instruction.result, input, size);
      a_.emit(integerInstruction(node->op), result);
      return;
    case Op::PopCount:
    case Op::LeadingZeros:
    case Op::TrailingZeros: a_.emit(integerInstruction(node->op), result, general(input.reg(), size)); return;
    case Op::Convert: return emitConvert(instruction);
    case Op::SignExtend8: a_.movsx(result, general(input.reg(), 1)); return;
    case Op::SignExtend16: a_.movsx(result, general(input.reg(), 2)); return;
    case Op::ZeroExtend: a_.mov(result.r32(), general(input.reg(), 4)); return;
    case Op::Bitcast:
      a_.emit(size == 4 ? kIdMovd : kIdMovq, registerOrMemory(OperandLocation::inRegister(instruction.result), size),
              registerOrMemory(input, size));
      return;
    case Op::ToRef:
    case Op::AddressOf: return load(instruction.result, input, 8);
    case Op::Compare: return emitSetFlag(instruction);
    case Op::Select: return emitSelect(instruction);
    default: MOKA_UNREACHABLE();
  }
}

}  // namespace moka::jit::baseline
