// Intrinsics for arithmetic. Most become one op. The transcendental functions call runtime/library/math.h, as the
// interpreter does, so that every tier gives the same result.
#include <cmath>

#include "jit/frontend/intrinsics.h"
#include "jit/frontend/runtime_support.h"
#include "jit/leaves/processor.h"
#include "jit/opt/vm_layout.h"
#include "runtime/library/math.h"

namespace moka::jit {
namespace {

using Expansion = Intrinsic::Expansion;

template <Op kOp>
Expansion unary(Intrinsic& call) {
  return call.b.unary(kOp, call[0]);
}

template <Op kOp>
Expansion countBits(Intrinsic& call) {
  if (!processor::canCountBits()) return std::nullopt;
  return call.b.convert(Type::I32, call.b.unary(kOp, call[0]));
}

Expansion abs(Intrinsic& call) {
  Node* value = call[0];
  if (isFloat(value->type)) return call.b.unary(Op::Abs, value);
  return call.b.select({Cond::Lt, value, call.graph.constant(value->type, 0)}, call.b.unary(Op::Neg, value), value);
}

// Math.min and Math.max. Those of floats have rules for NaN and -0.0, and below level 4 are compiled as Java.
template <Cond kPrefersFirst>
Expansion choose(Intrinsic& call) {
  if (isFloat(call[0]->type)) {
    if (!call.graph.tier().usesLlvm()) return std::nullopt;
    return call.b.binary(kPrefersFirst == Cond::Le ? Op::Min : Op::Max, call[0], call[1]);
  }
  return call.b.select({kPrefersFirst, call[0], call[1]}, call[0], call[1]);
}

// Works on the bits, so that a loop has no branch. Zeros and NaNs are their own results.
Expansion signum(Intrinsic& call) {
  Builder& b = call.b;
  bool isDouble = call[0]->type == Type::F64;
  auto bitsOf = [&](Node* value) { return b.add(Op::Bitcast, isDouble ? Type::I64 : Type::I32, {value}); };
  auto bitsOfConstant = [&](float value) { return bitsOf(isDouble ? call.graph.f64(value) : call.graph.f32(value)); };
  Node* bits = bitsOf(call[0]);
  Node* sign = b.binary(Op::And, bits, bitsOfConstant(-0.0F));
  Node* magnitude = b.binary(Op::Xor, bits, sign);
  Condition isOrdinary{Cond::Below, b.binary(Op::Sub, magnitude, 1), bitsOfConstant(INFINITY)};
  return b.add(Op::Bitcast, call[0]->type, {b.select(isOrdinary, b.binary(Op::Or, sign, bitsOfConstant(1)), bits)});
}

template <RoundingMode kMode>
Expansion round(Intrinsic& call) {
  if (!processor::canRound()) return std::nullopt;
  Node* node = call.b.unary(Op::Round, call[0]);
  node->set<payload::Rounding>(kMode);
  return node;
}

Expansion fusedMultiplyAdd(Intrinsic& call) {
  if (!processor::canFuseMultiplyAdd()) return std::nullopt;
  return call.b.add(Op::Fma, call[0]->type, {call[0], call[1], call[2]});
}

template <double (*kFunction)(double)>
Expansion function(Intrinsic& call) {
  return call.b.callLeaf(leaf(kFunction), Type::F64, {call[0]}, kAliasImmutable);
}

Expansion power(Intrinsic& call) {
  if (call[1] == call.graph.f64(2)) return call.b.binary(Op::Mul, call[0], call[0]);
  if (call[1] == call.graph.f64(0.5)) {
    Builder& b = call.b;
    Block* isLowest = b.continueIf({Cond::Ne, call[0], call.graph.f64(-INFINITY)}, 0.99F);
    Node* root = b.binary(Op::Add, b.unary(Op::Sqrt, call[0]), call.graph.f64(0));
    return b.merge({{isLowest, call.graph.f64(INFINITY)}, {b.block, root}});
  }
  return call.b.callLeaf(leaf(math::pow), Type::F64, {call[0], call[1]}, kAliasImmutable);
}

Expansion multiplyHigh(Intrinsic& call) { return call.b.binary(Op::MulHigh, call[0], call[1]); }
Expansion bitcast(Intrinsic& call) { return call.b.add(Op::Bitcast, typeOf(call.method.returnType), {call[0]}); }

// An int operation that throws on overflow. It is computed in 64 bits, and traps if the result does not fit.
template <Op kOp>
Expansion exactInt(Intrinsic& call) {
  if (!call.canTrap()) return std::nullopt;
  Builder& b = call.b;
  Node* wide = b.binary(kOp, b.convert(Type::I64, call[0]), b.convert(Type::I64, call[1]));
  Node* result = b.convert(Type::I32, wide);
  call.expect({Cond::Eq, b.convert(Type::I64, result), wide});
  return result;
}

Expansion multiplyExactLong(Intrinsic& call) {
  if (!call.canTrap()) return std::nullopt;
  Node* low = call.b.binary(Op::Mul, call[0], call[1]);
  call.expect({Cond::Eq, call.b.binary(Op::MulHigh, call[0], call[1]), call.b.binary(Op::Shr, low, 63)});
  return low;
}

constexpr Intrinsic::Row kRows[] = {
    {"java/lang/Math", "abs", "", abs},
    {"java/lang/Math", "min", "", choose<Cond::Le>},
    {"java/lang/Math", "max", "", choose<Cond::Ge>},
    {"java/lang/Math", "signum", "", signum},
    {"java/lang/Math", "sqrt", "", unary<Op::Sqrt>},
    {"java/lang/StrictMath", "sqrt", "", unary<Op::Sqrt>},
    {"java/lang/Math", "rint", "", round<RoundingMode::NearestEven>},
    {"java/lang/Math", "floor", "", round<RoundingMode::Down>},
    {"java/lang/Math", "ceil", "", round<RoundingMode::Up>},
    {"java/lang/Math", "sin", "", function<math::sin>},
    {"java/lang/Math", "cos", "", function<math::cos>},
    {"java/lang/Math", "tan", "", function<math::tan>},
    {"java/lang/Math", "exp", "", function<math::exp>},
    {"java/lang/Math", "log", "", function<math::log>},
    {"java/lang/Math", "log10", "", function<math::log10>},
    {"java/lang/Math", "pow", "", power},
    {"java/lang/StrictMath", "sin", "", Intrinsic::callPureNative},
    {"java/lang/StrictMath", "cos", "", Intrinsic::callPureNative},
    {"java/lang/StrictMath", "tan", "", Intrinsic::callPureNative},
    {"java/lang/StrictMath", "asin", "", Intrinsic::callPureNative},
    {"java/lang/StrictMath", "acos", "", Intrinsic::callPureNative},
    {"java/lang/StrictMath", "atan", "", Intrinsic::callPureNative},
    {"java/lang/StrictMath", "atan2", "", Intrinsic::callPureNative},
    {"java/lang/StrictMath", "sinh", "", Intrinsic::callPureNative},
    {"java/lang/StrictMath", "cosh", "", Intrinsic::callPureNative},
    {"java/lang/StrictMath", "tanh", "", Intrinsic::callPureNative},
    {"java/lang/StrictMath", "log", "", Intrinsic::callPureNative},
    {"java/lang/StrictMath", "log10", "", Intrinsic::callPureNative},
    {"java/lang/StrictMath", "log1p", "", Intrinsic::callPureNative},
    {"java/lang/StrictMath", "expm1", "", Intrinsic::callPureNative},
    {"java/lang/StrictMath", "IEEEremainder", "", Intrinsic::callPureNative},
    {"java/lang/Math", "fma", "", fusedMultiplyAdd},
    {"java/lang/Math", "multiplyHigh", "", multiplyHigh},
    {"java/lang/Math", "multiplyExact", "(II)I", exactInt<Op::Mul>},
    {"java/lang/Math", "multiplyExact", "(JJ)J", multiplyExactLong},
    {"java/lang/Float", "floatToRawIntBits", "", bitcast},
    {"java/lang/Float", "intBitsToFloat", "", bitcast},
    {"java/lang/Double", "doubleToRawLongBits", "", bitcast},
    {"java/lang/Double", "longBitsToDouble", "", bitcast},
    {"java/lang/Integer", "bitCount", "", countBits<Op::PopCount>},
    {"java/lang/Integer", "numberOfLeadingZeros", "", countBits<Op::LeadingZeros>},
    {"java/lang/Integer", "numberOfTrailingZeros", "", countBits<Op::TrailingZeros>},
    {"java/lang/Integer", "reverseBytes", "", unary<Op::ByteSwap>},
    {"java/lang/Long", "bitCount", "", countBits<Op::PopCount>},
    {"java/lang/Long", "numberOfLeadingZeros", "", countBits<Op::LeadingZeros>},
    {"java/lang/Long", "numberOfTrailingZeros", "", countBits<Op::TrailingZeros>},
    {"java/lang/Long", "reverseBytes", "", unary<Op::ByteSwap>},
};

}  // namespace

std::span<const Intrinsic::Row> mathIntrinsics() { return kRows; }

}  // namespace moka::jit
