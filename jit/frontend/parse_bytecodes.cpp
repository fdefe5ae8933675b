// The dispatch on opcodes, and the bytecodes that touch only locals and the operand stack.
#include <algorithm>
#include <cmath>

#include "jit/frontend/method_parser.h"
#include "jit/frontend/runtime_support.h"
#include "jit/ir/value_facts.h"
#include "jit/opt/vm_layout.h"
#include "runtime/classfile/constant_pool.h"
#include "runtime/link/constants.h"
#include "runtime/object/well_known.h"

namespace moka::jit {
namespace {

// In the order of the array bytecodes.
constexpr BasicType kElementTypes[] = {BasicType::Int,       BasicType::Long, BasicType::Float, BasicType::Double,
                                       BasicType::Reference, BasicType::Byte, BasicType::Char,  BasicType::Short};
// In the order of the conditional branches.
constexpr Cond kBranchConds[] = {Cond::Eq, Cond::Ne, Cond::Lt, Cond::Ge, Cond::Gt, Cond::Le};

int distance(Bytecode from, Bytecode to) { return static_cast<int>(to) - static_cast<int>(from); }

float floatRemainder(float a, float b) { return std::fmod(a, b); }
double doubleRemainder(double a, double b) { return std::fmod(a, b); }

BasicType constantType(const ConstantPool& pool, int index) {
  switch (pool.tag(index)) {
    case PoolTag::Integer: return BasicType::Int;
    case PoolTag::Float: return BasicType::Float;
    case PoolTag::Long: return BasicType::Long;
    case PoolTag::Double: return BasicType::Double;
    case PoolTag::Dynamic: return basicTypeOf(pool.memberDescriptor(index)[0]);
    default: return BasicType::Reference;
  }
}

}  // namespace

void MethodParser::parseInstruction(const Instruction& instruction) {
  using enum Bytecode;
  Bytecode opcode = instruction.opcode();
  auto compareTop = [&](Cond cond) {
    Node* right = popValue();
    parseIf(instruction, cond, popValue(), right);
  };
  switch (opcode) {
    case nop: return;
    case aconst_null: return push(graph_.null());
    case iconst_m1 ... iconst_5:
    case bipush:
    case sipush: return push(graph_.i32(instruction.intConstant()));
    case lconst_0 ... lconst_1: return push(graph_.i64(distance(lconst_0, opcode)));
    case fconst_0 ... fconst_2: return push(graph_.f32(static_cast<float>(distance(fconst_0, opcode))));
    case dconst_0 ... dconst_1: return push(graph_.f64(distance(dconst_0, opcode)));
    case ldc ... ldc2_w: return parseConstant(instruction.poolIndex());

    case iload ... aload_3: {
      Node* value = slots_.values[instruction.localIndex()];
      return value != nullptr ? push(value) : trap(TrapReason::Unsupported);
    }
    case istore ... astore_3: return setLocal(instruction.localIndex(), popValue());
    case iinc: {
      Node* value = slots_.values[instruction.localIndex()];
      if (value == nullptr) return trap(TrapReason::Unsupported);
      return setLocal(instruction.localIndex(), b_.binary(Op::Add, value, instruction.increment()));
    }
    case Bytecode::pop... swap: return shuffleStack(instruction.info());

    case iadd ... dadd: return parseArithmetic(Op::Add);
    case isub ... dsub: return parseArithmetic(Op::Sub);
    case imul ... dmul: return parseArithmetic(Op::Mul);
    case idiv ... ddiv: return parseArithmetic(Op::Div);
    case irem ... drem: return parseArithmetic(Op::Rem);
    case ineg ... dneg: return push(b_.unary(Op::Neg, popValue()));
    case ishl ... lshl: return parseArithmetic(Op::Shl);
    case ishr ... lshr: return parseArithmetic(Op::Shr);
    case iushr ... lushr: return parseArithmetic(Op::UShr);
    case iand ... land: return parseArithmetic(Op::And);
    case ior ... lor: return parseArithmetic(Op::Or);
    case ixor ... lxor: return parseArithmetic(Op::Xor);
    case i2l ... d2f: return push(b_.convert(typeOf(basicTypeOf(instruction.info().pushed()[0])), popValue()));
    case i2b: return push(narrow(BasicType::Byte, popValue()));
    case i2c: return push(narrow(BasicType::Char, popValue()));
    case i2s: return push(narrow(BasicType::Short, popValue()));
    case lcmp ... dcmpg: {
      Node* right = popValue();
      Node* compare = graph_.newNode(Op::Compare3, Type::I32, {popValue(), right});
      compare->set<payload::IfUnordered>(opcode == fcmpg || opcode == dcmpg ? 1 : -1);
      return push(b_.add(compare));
    }

    case ifeq ... ifle: return parseIf(instruction, kBranchConds[distance(ifeq, opcode)], popValue(), graph_.i32(0));
    case if_icmpeq ... if_icmple: return compareTop(kBranchConds[distance(if_icmpeq, opcode)]);
    case if_acmpeq ... if_acmpne: return compareTop(kBranchConds[distance(if_acmpeq, opcode)]);
    case ifnull ... ifnonnull:
      return parseIf(instruction, kBranchConds[distance(ifnull, opcode)], popValue(), graph_.null());
    case goto_:
    case goto_w: return goTo(blocks_.target(*block_, instruction.branchTarget()));
    case jsr:
    case jsr_w: push(graph_.i32(instruction.nextBci())); return goTo(blocks_.subroutineCalled(*block_, instruction));
    case ret: return parseRet(instruction);
    case tableswitch ... lookupswitch: return parseSwitch(instruction);
    case ireturn ... return_: return parseReturn();
    case athrow: return dispatchException(nullCheck(popValue()));

    case iaload ... saload: return parseArrayLoad(kElementTypes[distance(iaload, opcode)]);
    case iastore ... sastore: return parseArrayStore(kElementTypes[distance(iastore, opcode)]);
    case arraylength: return push(loadLength(b_, nullCheck(popValue())));
    case getstatic ... putfield: return parseField(instruction);
    case invokevirtual ... invokedynamic: return parseInvoke(instruction);
    case new_: return parseNew();
    case newarray:
      return parseNewArray(graph_.address(classes.primitiveArray(instruction.arrayType())), instruction.arrayType());
    case anewarray: return parseNewArray(siteClass(), BasicType::Reference);
    case multianewarray: return parseMultiArray(instruction.dimensions());
    case checkcast: return parseCheckCast();
    case instanceof: return parseInstanceOf();
    case monitorenter: return lock(nullCheck(popValue()), instruction.nextBci());
    case monitorexit: return parseMonitorExit();
    default: MOKA_UNREACHABLE();
  }
}

void MethodParser::shuffleStack(const BytecodeInfo& info) {
  slots_.depth -= info.pops;
  Node** stack = &slots_.values[method_.maxLocals + slots_.depth];
  Node* popped[4];
  std::copy_n(stack, info.pops, popped);
  for (char digit : info.pushed()) *stack++ = popped[digit - '0'];
  slots_.depth += info.pushes;
}

void MethodParser::parseArithmetic(Op op) {
  Node* right = popValue();
  Node* left = popValue();
  if (op == Op::Rem && isFloat(left->type)) {
    const void* function = left->type == Type::F32 ? leaf(floatRemainder) : leaf(doubleRemainder);
    return push(b_.callLeaf(function, left->type, {left, right}, kAliasImmutable));
  }
  if ((op == Op::Div || op == Op::Rem) && isInteger(left->type)) {
    Condition isNotZero{Cond::Ne, right, graph_.constant(right->type, 0)};
    right = b_.refine(right, require(isNotZero, TrapReason::DivideByZero, stubs::divisionByZero()));
  }
  push(b_.binary(op, left, right));
}

Node* MethodParser::narrow(BasicType type, Node* value) {
  switch (type) {
    case BasicType::Boolean: return b_.binary(Op::And, value, 1);
    case BasicType::Byte: return b_.unary(Op::SignExtend8, value);
    case BasicType::Char: return b_.binary(Op::And, value, UINT16_MAX);
    case BasicType::Short: return b_.unary(Op::SignExtend16, value);
    default: return value;
  }
}

void MethodParser::parseConstant(int index) {
  Type type = typeOf(constantType(*method_.holder->pool, index));
  HandleScope scope(compilation_.self);
  if (Result<Value> constant = resolveConstant(compilation_.self, method_.holder, index)) {
    Value value = constant.value();
    return push(type == Type::Ref ? oracle_.constantIn(graph_, value.asHandle().slot())
                                  : graph_.constant(type, value.asLong()));
  }
  if (compilation_.usesProfile() && !hasFailed(TrapReason::Unresolved)) return trap(TrapReason::Unresolved);
  Type bitsType = type == Type::F32 ? Type::I32 : type == Type::F64 ? Type::I64 : type;
  Node* bits =
      callRuntime(compilation_.feedback.constantStub(), bitsType, {graph_.address(method_.holder), graph_.i32(index)});
  push(bitsType == type ? bits : b_.add(Op::Bitcast, type, {bits}));
}

void MethodParser::parseReturn() {
  if (slots_.locks.size() != (method_.isSynchronized() ? 1 : 0)) return trap(TrapReason::Unsupported);
  Node* result = method_.returnType == BasicType::Void ? nullptr : narrow(method_.returnType, popValue());
  unlockMethod();
  if (setsFinalField_) b_.add(Op::Publish, Type::Void, {receiver_ != nullptr ? receiver_ : graph_.null()});
  if (caller_ != nullptr) return exits_.returns.push_back({std::exchange(b_.block, nullptr), result});
  b_.terminate(graph_.newNode(Op::Return, Type::Void, std::span(&result, result != nullptr ? 1 : 0)));
}

}  // namespace moka::jit
