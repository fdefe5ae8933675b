#include "jit/frontend/lane_arithmetic.h"

#include <cmath>

#include "jit/ir/value_facts.h"
#include "jit/leaves/processor.h"
#include "jit/opt/vm_layout.h"

namespace moka::jit {
namespace {

Node* asInteger(Builder& b, Node* value) {
  return isFloat(value->type) ? b.add(Op::Bitcast, value->type == Type::F32 ? Type::I32 : Type::I64, {value}) : value;
}

Node* applyToFloats(Builder& b, std::string_view name, std::span<Node* const> in) {
  constexpr std::pair<std::string_view, Op> kOps[] = {
      {"ABS", Op::Abs}, {"NEG", Op::Neg}, {"SQRT", Op::Sqrt}, {"ADD", Op::Add}, {"SUB", Op::Sub},
      {"MUL", Op::Mul}, {"DIV", Op::Div}, {"MIN", Op::Min},   {"MAX", Op::Max}, {"FMA", Op::Fma}};
  for (auto [known, op] : kOps) {
    if (known != name || info(op).inputs != std::ssize(in)) continue;
    bool isMissing = op == Op::Fma ? !processor::canFuseMultiplyAdd()
                                   : (op == Op::Min || op == Op::Max) && !b.graph.tier().usesLlvm();
    return isMissing ? nullptr : b.add(b.graph.newNode(op, in[0]->type, in));
  }
  return nullptr;
}

// The library has cut shift counts to the width of a lane, and has checked that no divisor is zero.
Node* applyToIntegers(Builder& b, std::string_view name, BasicType element, std::span<Node* const> in) {
  bool isWhole = heap::sizeOf(element) >= 4;
  Node* x = in[0];
  if (in.size() == 1) {
    if (name == "NEG") return b.unary(Op::Neg, x);
    if (name == "ABS") return b.select({Cond::Lt, x, b.graph.constant(x->type, 0)}, b.unary(Op::Neg, x), x);
    if (name == "REVERSE_BYTES" && isWhole) return b.unary(Op::ByteSwap, x);
    return name == "BIT_COUNT" && processor::canCountBits() ? b.unary(Op::PopCount, zeroExtendLane(b, x, element))
                                                            : nullptr;
  }
  Node* y = in[1];
  constexpr std::pair<std::string_view, Op> kOps[] = {{"ADD", Op::Add}, {"SUB", Op::Sub}, {"MUL", Op::Mul},
                                                      {"AND", Op::And}, {"OR", Op::Or},   {"XOR", Op::Xor}};
  for (auto [known, op] : kOps) {
    if (known == name) return b.binary(op, x, y);
  }
  if (name == "MIN" || name == "MAX") return b.select({name == "MIN" ? Cond::Lt : Cond::Gt, x, y}, x, y);
  if (name == "DIV") return b.binary(Op::Div, x, b.pin(y));
  Node* count = b.convert(Type::I32, y);
  if (name == "LSHIFT") return b.binary(Op::Shl, x, count);
  if (name == "RSHIFT") return b.binary(Op::Shr, x, count);
  if (name == "URSHIFT") return b.binary(Op::UShr, isWhole ? x : zeroExtendLane(b, x, element), count);
  if (name == "LROTATE" && isWhole) return b.binary(Op::RotateLeft, x, count);
  return name == "RROTATE" && isWhole ? b.binary(Op::RotateLeft, x, b.unary(Op::Neg, count)) : nullptr;
}

}  // namespace

Node* applyToLanes(Builder& b, std::string_view name, BasicType element, std::span<Node* const> operands) {
  if (isFloating(element)) return applyToFloats(b, name, operands);
  Node* result = operands.size() <= 2 ? applyToIntegers(b, name, element, operands) : nullptr;
  return result != nullptr ? castLane(b, result, element) : nullptr;
}

Node* identityOf(Graph& graph, std::string_view name, BasicType element) {
  if (isFloating(element)) {
    double value = name == "MUL" ? 1 : name == "MIN" ? INFINITY : name == "MAX" ? -INFINITY : 0;
    return element == BasicType::Float ? graph.f32(static_cast<float>(value)) : graph.f64(value);
  }
  Range all = rangeOf(memoryTypeOf(element));
  return graph.constant(typeOf(element), name == "MUL"   ? 1
                                         : name == "AND" ? -1
                                         : name == "MIN" ? all.high
                                         : name == "MAX" ? all.low
                                                         : 0);
}

Node* castLane(Builder& b, Node* value, BasicType to) {
  value = b.convert(typeOf(to), value);
  if (to == BasicType::Byte) return b.unary(Op::SignExtend8, value);
  return to == BasicType::Short ? b.unary(Op::SignExtend16, value) : value;
}

Node* zeroExtendLane(Builder& b, Node* value, BasicType from) {
  if (from == BasicType::Int) return b.add(Op::ZeroExtend, Type::I64, {value});
  return from == BasicType::Long ? value : b.binary(Op::And, value, from == BasicType::Byte ? UINT8_MAX : UINT16_MAX);
}

Node* bitsOfLane(Builder& b, Node* value) { return b.convert(Type::I64, asInteger(b, value)); }

Node* laneFromBits(Builder& b, Node* bits, BasicType element) {
  if (!isFloating(element)) return castLane(b, bits, element);
  return b.add(Op::Bitcast, typeOf(element), {b.convert(element == BasicType::Float ? Type::I32 : Type::I64, bits)});
}

// A Select takes no floats, so it chooses between their bits.
Node* chooseLane(Builder& b, Node* isSet, Node* ifSet, Node* otherwise) {
  Node* chosen = b.select({Cond::Ne, isSet, b.graph.i32(0)}, asInteger(b, ifSet), asInteger(b, otherwise));
  return isFloat(ifSet->type) ? b.add(Op::Bitcast, ifSet->type, {chosen}) : chosen;
}

}  // namespace moka::jit
