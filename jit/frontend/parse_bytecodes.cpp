#include "jit/frontend/parse_bytecodes.h"

#include <algorithm>
#include <cmath>

#include "jit/frontend/narrowing.h"
#include "jit/frontend/parse_allocations.h"
#include "jit/frontend/parse_arrays.h"
#include "jit/frontend/parse_branches.h"
#include "jit/frontend/parse_calls.h"
#include "jit/frontend/parse_exceptions.h"
#include "jit/frontend/parse_fields.h"
#include "jit/frontend/parse_locks.h"
#include "jit/frontend/parse_type_checks.h"
#include "jit/frontend/runtime_support.h"
#include "jit/frontend/site_linking.h"
#include "jit/ir/value_facts.h"
#include "jit/opt/vm_layout.h"
#include "runtime/base/remainder.h"
#include "runtime/bytecode/constant_pool.h"
#include "runtime/link/constants.h"
#include "runtime/object/well_known.h"
#include "runtime/thread/thread.h"

namespace moka::jit {
namespace {

// In the order of the array bytecodes.
constexpr BasicType kElementTypes[] = {BasicType::Int,       BasicType::Long, BasicType::Float, BasicType::Double,
                                       BasicType::Reference, BasicType::Byte, BasicType::Char,  BasicType::Short};
// In the order of the conditional branches.
constexpr Cond kBranchConds[] = {Cond::Eq, Cond::Ne, Cond::Lt, Cond::Ge, Cond::Gt, Cond::Le};

int distance(Bytecode from, Bytecode to) { return static_cast<int>(to) - static_cast<int>(from); }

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

void shuffleStack(MethodParser& parser, const BytecodeInfo& info) {
  parser.frame.slots.depth -= info.pops;
  Node** stack = &parser.frame.stackSlot(0);
  Node* popped[4];
  std::copy_n(stack, info.pops, popped);
  for (char digit : info.pushed()) *stack++ = popped[digit - '0'];
  parser.frame.slots.depth += info.pushes;
}

void parseArithmetic(MethodParser& parser, Op op) {
  Node* right = parser.frame.pop();
  Node* left = parser.frame.pop();
  if (op == Op::Rem && isFloat(left->type)) {
    const void* function = left->type == Type::F32 ? leaf(floatRemainder) : leaf(doubleRemainder);
    return parser.frame.push(parser.b.callLeaf(function, left->type, {left, right}, kAliasImmutable));
  }
  if ((op == Op::Div || op == Op::Rem) && isInteger(left->type)) {
    Condition isNotZero{Cond::Ne, right, parser.graph.constant(right->type, 0)};
    right = parser.b.refine(right, require(parser, isNotZero, TrapReason::DivideByZero, stubs::divisionByZero()));
  }
  parser.frame.push(parser.b.binary(op, left, right));
}

void parseConstant(MethodParser& parser, int index) {
  Type type = typeOf(constantType(parser.method.pool(), index));
  HandleScope scope(parser.compilation.self);
  if (Result<Value> constant = resolveConstant(parser.compilation.self, *parser.method.version, index)) {
    Value value = constant.value();
    Fact fact{.kind = type == Type::Ref ? Fact::Kind::PoolObject : Fact::Kind::PoolNumber,
              .index = index,
              .method = &parser.method};
    if (type != Type::Ref) fact.bits = value.asLong();
    if (type == Type::Ref && value.asHandle()) fact.object = value.asHandle().slot();
    if (type == Type::Ref || parser.method.pool().tag(index) == PoolTag::Dynamic) parser.oracle.facts.push_back(fact);
    return parser.frame.push(type == Type::Ref ? parser.oracle.constantIn(parser.graph, value.asHandle().slot())
                                               : parser.graph.constant(type, value.asLong()));
  }
  if (parser.compilation.usesProfile() && !parser.hasFailed(TrapReason::Unresolved))
    return parser.trap(TrapReason::Unresolved);
  Type bitsType = type == Type::F32 ? Type::I32 : type == Type::F64 ? Type::I64 : type;
  Node* bits = callRuntime(parser, parser.compilation.feedback.constantStub(), bitsType,
                           {parser.graph.address(parser.method.version), parser.graph.i32(index)});
  parser.frame.push(bitsType == type ? bits : parser.b.add(Op::Bitcast, type, {bits}));
}

void parseReturn(MethodParser& parser) {
  if (parser.frame.explicitLockCount() != 0) return parser.trap(TrapReason::Unsupported);
  Node* result = parser.method.returnType == BasicType::Void
                     ? nullptr
                     : narrow(parser.b, parser.method.returnType, parser.frame.pop());
  unlockMethod(parser);
  if (parser.setsFinalField)
    parser.b.add(Op::Publish, Type::Void, {parser.receiver != nullptr ? parser.receiver : parser.graph.null()});
  if (parser.caller != nullptr) return parser.exits.returns.push_back({std::exchange(parser.b.block, nullptr), result});
  parser.b.terminate(parser.graph.newNode(Op::Return, Type::Void, std::span(&result, result != nullptr ? 1 : 0)));
}

}  // namespace

void parseInstruction(MethodParser& parser, const Instruction& instruction) {
  using enum Bytecode;
  Bytecode opcode = instruction.opcode();
  auto compareTop = [&](Cond cond) {
    Node* right = parser.frame.pop();
    parseIf(parser, instruction, cond, parser.frame.pop(), right);
  };
  switch (opcode) {
    case nop: return;
    case aconst_null: return parser.frame.push(parser.graph.null());
    case iconst_m1 ... iconst_5:
    case bipush:
    case sipush: return parser.frame.push(parser.graph.i32(instruction.intConstant()));
    case lconst_0 ... lconst_1: return parser.frame.push(parser.graph.i64(distance(lconst_0, opcode)));
    case fconst_0 ... fconst_2:
      return parser.frame.push(parser.graph.f32(static_cast<float>(distance(fconst_0, opcode))));
    case dconst_0 ... dconst_1: return parser.frame.push(parser.graph.f64(distance(dconst_0, opcode)));
    case ldc ... ldc2_w: return parseConstant(parser, instruction.poolIndex());

    case iload ... aload_3: {
      Node* value = parser.frame.local(instruction.localIndex());
      if (value == nullptr) return parser.trap(TrapReason::Unsupported);
      return parser.frame.push(value);
    }
    case istore ... astore_3: return parser.frame.setLocal(instruction.localIndex(), parser.frame.pop());
    case iinc: {
      Node* value = parser.frame.local(instruction.localIndex());
      if (value == nullptr) return parser.trap(TrapReason::Unsupported);
      return parser.frame.setLocal(instruction.localIndex(), parser.b.binary(Op::Add, value, instruction.increment()));
    }
    case Bytecode::pop... swap: return shuffleStack(parser, instruction.info());

    case iadd ... dadd: return parseArithmetic(parser, Op::Add);
    case isub ... dsub: return parseArithmetic(parser, Op::Sub);
    case imul ... dmul: return parseArithmetic(parser, Op::Mul);
    case idiv ... ddiv: return parseArithmetic(parser, Op::Div);
    case irem ... drem: return parseArithmetic(parser, Op::Rem);
    case ineg ... dneg: return parser.frame.push(parser.b.unary(Op::Neg, parser.frame.pop()));
    case ishl ... lshl: return parseArithmetic(parser, Op::Shl);
    case ishr ... lshr: return parseArithmetic(parser, Op::Shr);
    case iushr ... lushr: return parseArithmetic(parser, Op::UShr);
    case iand ... land: return parseArithmetic(parser, Op::And);
    case ior ... lor: return parseArithmetic(parser, Op::Or);
    case ixor ... lxor: return parseArithmetic(parser, Op::Xor);
    case i2l ... d2f:
      return parser.frame.push(
          parser.b.convert(typeOf(basicTypeOf(instruction.info().pushed()[0])), parser.frame.pop()));
    case i2b: return parser.frame.push(narrow(parser.b, BasicType::Byte, parser.frame.pop()));
    case i2c: return parser.frame.push(narrow(parser.b, BasicType::Char, parser.frame.pop()));
    case i2s: return parser.frame.push(narrow(parser.b, BasicType::Short, parser.frame.pop()));
    case lcmp ... dcmpg: {
      Node* right = parser.frame.pop();
      Node* compare = parser.graph.newNode(Op::Compare3, Type::I32, {parser.frame.pop(), right});
      compare->set<payload::IfUnordered>(opcode == fcmpg || opcode == dcmpg ? 1 : -1);
      return parser.frame.push(parser.b.add(compare));
    }

    case ifeq ... ifle:
      return parseIf(parser, instruction, kBranchConds[distance(ifeq, opcode)], parser.frame.pop(),
                     parser.graph.i32(0));
    case if_icmpeq ... if_icmple: return compareTop(kBranchConds[distance(if_icmpeq, opcode)]);
    case if_acmpeq ... if_acmpne: return compareTop(kBranchConds[distance(if_acmpeq, opcode)]);
    case ifnull ... ifnonnull:
      return parseIf(parser, instruction, kBranchConds[distance(ifnull, opcode)], parser.frame.pop(),
                     parser.graph.null());
    case goto_:
    case goto_w: return parser.flow.goTo(parser.flow.targetAt(instruction.branchTarget()));
    case jsr:
    case jsr_w:
      parser.frame.push(parser.graph.i32(instruction.nextBci()));
      return parser.flow.goTo(parser.flow.blocks.subroutineCalled(parser.flow.block(), instruction));
    case ret: return parseRet(parser, instruction);
    case tableswitch ... lookupswitch: return parseSwitch(parser, instruction);
    case ireturn ... return_: return parseReturn(parser);
    case athrow: return throwException(parser, nullCheck(parser, parser.frame.pop()));

    case iaload ... saload: return parseArrayLoad(parser, kElementTypes[distance(iaload, opcode)]);
    case iastore ... sastore: return parseArrayStore(parser, kElementTypes[distance(iastore, opcode)]);
    case arraylength: return parser.frame.push(loadLength(parser.b, nullCheck(parser, parser.frame.pop())));
    case getstatic ... putfield: return parseField(parser, instruction);
    case invokevirtual ... invokedynamic: return parseInvoke(parser, instruction);
    case new_: return parseNew(parser);
    case newarray:
      return parseNewArray(parser, parser.graph.address(classes.primitiveArray(instruction.arrayType())),
                           instruction.arrayType());
    case anewarray: return parseNewArray(parser, siteClass(parser), BasicType::Reference);
    case multianewarray: return parseMultiArray(parser, instruction.dimensions());
    case checkcast: return parseCheckCast(parser);
    case instanceof: return parseInstanceOf(parser);
    case monitorenter: return lockObject(parser, nullCheck(parser, parser.frame.pop()), instruction.nextBci());
    case monitorexit: return parseMonitorExit(parser);
    default: MOKA_UNREACHABLE();
  }
}

}  // namespace moka::jit
