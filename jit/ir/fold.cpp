#include "jit/ir/fold.h"

#include <cmath>
#include <limits>

#include "jit/ir/value_facts.h"

namespace moka::jit {
namespace {

int widthOf(Type type) { return type == Type::I32 ? 32 : 64; }
uint64_t unsignedBits(const Node* node) {
  return node->type == Type::I32 ? uint32_t(node->asInteger()) : node->asInteger();
}
double floatValue(const Node* node) { return node->type == Type::F32 ? node->asFloat() : node->asDouble(); }

std::optional<int64_t> evaluateInteger(Op op, Type type, const Node* left, const Node* right) {
  uint64_t a = left->asInteger();
  uint64_t b = right->asInteger();
  int shift = static_cast<int>(b) & (widthOf(type) - 1);
  switch (op) {
    case Op::Add: return a + b;
    case Op::Sub: return a - b;
    case Op::Mul: return a * b;
    case Op::And: return a & b;
    case Op::Or: return a | b;
    case Op::Xor: return a ^ b;
    case Op::Shl: return a << shift;
    case Op::Shr: return left->asInteger() >> shift;
    case Op::UShr: return unsignedBits(left) >> shift;
    case Op::RotateLeft: return type == Type::I32 ? std::rotl(uint32_t(a), shift) : std::rotl(a, shift);
    case Op::Div:
    case Op::Rem:
      // Lowering handles -1, and a division by 0 is never reached.
      if (right->asInteger() == 0 || right->asInteger() == -1) return std::nullopt;
      return op == Op::Div ? left->asInteger() / right->asInteger() : left->asInteger() % right->asInteger();
    default: return std::nullopt;
  }
}

Node* rewrite(Graph& graph, Node* node, Op op, Node* left, Node* right) {
  node->op = op;
  node->inputs[0] = left;
  node->inputs[1] = right;
  return fold(graph, node);
}

// Recognises `x << n | x >>> (width - n)`, in either order, as a rotation.
Node* foldRotation(Graph& graph, Node* node) {
  Node* left = resolve(node->input(0));
  Node* right = resolve(node->input(1));
  if (left->op == Op::UShr) std::swap(left, right);
  if (left->op != Op::Shl || right->op != Op::UShr || resolve(left->input(0)) != resolve(right->input(0))) return node;
  Node* up = resolve(left->input(1));
  Node* down = resolve(right->input(1));
  auto isNegationOf = [](Node* a, Node* b) { return a->op == Op::Neg && resolve(a->input(0)) == b; };
  bool rotates = up->isConst() && down->isConst()
                     ? ((up->asInteger() + down->asInteger()) & (widthOf(node->type) - 1)) == 0
                     : isNegationOf(up, down) || isNegationOf(down, up);
  return rotates ? rewrite(graph, node, Op::RotateLeft, resolve(left->input(0)), up) : node;
}

// Simplifies an integer operation whose right operand is the constant `value`.
Node* foldWithConstant(Graph& graph, Node* node, Node* left, int64_t value) {
  Type type = node->type;
  auto constant = [&](int64_t bits) { return graph.constant(type, bits); };
  Op op = node->op;
  if (node->has(kCommutative) && left->op == op && resolve(left->input(1))->isConst()) {
    if (auto combined = evaluateInteger(op, type, resolve(left->input(1)), node->input(1))) {
      return rewrite(graph, node, op, resolve(left->input(0)), constant(*combined));
    }
  }
  bool powerOfTwo = value > 0 && std::has_single_bit<uint64_t>(value);
  auto exponent = [&] { return graph.i32(std::countr_zero<uint64_t>(value)); };
  switch (op) {
    case Op::Sub: return rewrite(graph, node, Op::Add, left, constant(-uint64_t(value)));
    case Op::Add:
    case Op::Xor: return value == 0 ? left : node;
    case Op::Or: return value == 0 ? left : value == -1 ? constant(-1) : node;
    case Op::And: {
      if (value == 0) return constant(0);
      bool keepsAll =
          value == -1 || (value > 0 && (value & (uint64_t(value) + 1)) == 0 && rangeOf(left).isWithin({0, value}));
      return keepsAll ? left : node;
    }
    case Op::Mul:
      if (value == 0) return constant(0);
      return powerOfTwo ? rewrite(graph, node, Op::Shl, left, exponent()) : node;
    case Op::Div:
      if (value == 1) return left;
      return powerOfTwo && rangeOf(left).low >= 0 ? rewrite(graph, node, Op::Shr, left, exponent()) : node;
    case Op::Rem:
      if (value == 1) return constant(0);
      return powerOfTwo && rangeOf(left).low >= 0 ? rewrite(graph, node, Op::And, left, constant(value - 1)) : node;
    case Op::Shl:
    case Op::Shr:
    case Op::UShr:
    case Op::RotateLeft:
      value &= widthOf(type) - 1;
      node->inputs[1] = graph.i32(static_cast<int32_t>(value));
      return value == 0 ? left : node;
    default: return node;
  }
}

Node* foldIntegerBinary(Graph& graph, Node* node) {
  if (node->has(kCommutative) && unrefined(node->input(0))->isConst()) std::swap(node->inputs[0], node->inputs[1]);
  Node* left = unrefined(node->input(0));
  Node* right = unrefined(node->input(1));
  if (right->isConst()) {
    if (left->isConst()) {
      auto value = evaluateInteger(node->op, node->type, left, right);
      return value ? graph.constant(node->type, *value) : node;
    }
    node->inputs[1] = right;
    return foldWithConstant(graph, node, left, right->asInteger());
  }
  if (left == right) {
    if (node->op == Op::Sub || node->op == Op::Xor) return graph.constant(node->type, 0);
    if (node->op == Op::And || node->op == Op::Or) return left;
  }
  if (node->op == Op::Sub && left->op == Op::Add) {
    if (unrefined(left->input(0)) == right) return resolve(left->input(1));
    if (unrefined(left->input(1)) == right) return resolve(left->input(0));
  }
  if (node->op == Op::Sub && right->op == Op::Sub && unrefined(right->input(0)) == left)
    return resolve(right->input(1));
  if (node->op == Op::Add && right->op == Op::Sub && unrefined(right->input(1)) == left)
    return resolve(right->input(0));
  return node->op == Op::Or ? foldRotation(graph, node) : node;
}

// Folds two constants, and turns a division by a power of two into a multiplication. A result of NaN is not folded, so
// that its bits come from the processor in every tier.
template <typename Float>
Node* foldFloatBinary(Graph& graph, Node* node) {
  auto constant = [&](Float value) { return sizeof(Float) == 4 ? graph.f32(value) : graph.f64(value); };
  if (!node->input(1)->isConst()) return node;
  auto b = static_cast<Float>(floatValue(node->input(1)));
  if (node->input(0)->isConst()) {
    auto a = static_cast<Float>(floatValue(node->input(0)));
    Float result = node->op == Op::Add ? a + b : node->op == Op::Sub ? a - b : node->op == Op::Mul ? a * b : a / b;
    return std::isnan(result) ? node : constant(result);
  }
  int exponent;
  if (node->op == Op::Div && std::abs(std::frexp(b, &exponent)) == Float{0.5} && std::isnormal(1 / b)) {
    node->op = Op::Mul;
    node->inputs[1] = constant(1 / b);
  }
  return node;
}

template <typename Integer>
Integer saturate(double value) {
  using Limits = std::numeric_limits<Integer>;
  if (std::isnan(value)) return 0;
  if (value >= static_cast<double>(Limits::max())) return Limits::max();
  return value <= static_cast<double>(Limits::min()) ? Limits::min() : static_cast<Integer>(value);
}

Node* convertConstant(Graph& graph, Node* node, const Node* value) {
  bool fromFloat = isFloat(value->type);
  double real = floatValue(value);
  if (fromFloat && isFloat(node->type) && std::isnan(real)) return node;
  switch (node->type) {
    case Type::I32: return graph.constant(Type::I32, fromFloat ? saturate<int32_t>(real) : value->asInteger());
    case Type::I64: return graph.i64(fromFloat ? saturate<int64_t>(real) : value->asInteger());
    case Type::F32: return graph.f32(fromFloat ? static_cast<float>(real) : static_cast<float>(value->asInteger()));
    default: return graph.f64(fromFloat ? real : static_cast<double>(value->asInteger()));
  }
}

Node* evaluateUnary(Graph& graph, Node* node, const Node* value) {
  Type type = node->type;
  uint64_t bits = unsignedBits(value);
  uint64_t signBit = uint64_t{1} << (type == Type::F32 ? 31 : 63);
  switch (node->op) {
    case Op::Neg: return graph.constant(type, isFloat(type) ? bits ^ signBit : -bits);
    case Op::Abs: return graph.constant(type, bits & ~signBit);
    case Op::Convert: return convertConstant(graph, node, value);
    case Op::SignExtend8: return graph.i32(static_cast<int8_t>(bits));
    case Op::SignExtend16: return graph.i32(static_cast<int16_t>(bits));
    case Op::ZeroExtend:
    case Op::Bitcast: return graph.constant(type, bits);
    case Op::PopCount: return graph.constant(type, std::popcount(bits));
    case Op::LeadingZeros: return graph.constant(type, std::countl_zero(bits) - (64 - widthOf(type)));
    case Op::TrailingZeros: return graph.constant(type, bits == 0 ? widthOf(type) : std::countr_zero(bits));
    default: return node;
  }
}

Node* foldUnary(Graph& graph, Node* node) {
  Node* value = unrefined(node->input(0));
  if (value->isConst()) return evaluateUnary(graph, node, value);
  switch (node->op) {
    case Op::SignExtend8: return rangeOf(value).isWithin(rangeOf(MemoryType::I8)) ? value : node;
    case Op::SignExtend16: return rangeOf(value).isWithin(rangeOf(MemoryType::I16)) ? value : node;
    case Op::Neg:
    case Op::Bitcast:
    case Op::ByteSwap: return value->op == node->op ? resolve(value->input(0)) : node;
    case Op::Convert: {
      bool widened = (value->op == Op::Convert || value->op == Op::ZeroExtend) && value->type == Type::I64 &&
                     value->input(0)->type == Type::I32;
      return widened && node->type == Type::I32 ? resolve(value->input(0)) : node;
    }
    default: return node;
  }
}

Node* foldLoad(Graph& graph, Node* load) {
  Node* base = load->input(0);
  Node* origin = unrefined(base);
  if (isClassOf(load)) {
    if (base->refType.exact && graph.classes.isLinked(base->refType.klass)) return graph.address(base->refType.klass);
    if (origin->op == Op::NewArray) return resolve(origin->input(0));
  }
  if (origin->op == Op::Box && load->access == origin->access) return resolve(origin->input(0));
  if (isArrayLength(load) && origin->op == Op::NewArray) return resolve(origin->input(1));
  if (origin->has(kFloating) && unrefined(load->input(1))->isConst()) {
    if (Node* constant = graph.classes.foldLoad(graph, *load)) return constant;
  }
  return load;
}

Node* foldRefine(Graph& graph, Node* node) {
  Node* value = node->input(0);
  if (value->type != Type::Ref) return node;
  node->refType = intersect(graph.classes, value->refType, node->refType);
  // Drop a Refine that adds nothing. Keep one of null, or of a constant that contradicts the type: that is dead code,
  // and the Refine keeps the access below the check that will fail.
  return node->refType == value->refType && !value->isNull() && (value->has(kFloating) || node->input(1)->isConst())
             ? value
             : node;
}

// Folds a type test whose outcome is known. If that depends only on whether the object is null, it becomes a null test.
Node* foldInstanceOf(Graph& graph, Node* node) {
  Node* object = node->input(0);
  bool nullPasses = node->get<payload::NullPasses>();
  if (unrefined(object)->isNull()) return graph.i32(nullPasses);
  std::optional<bool> outcome = isInstance(graph.classes, object->refType, node->refType.klass);
  if (!outcome) return node;
  if (object->refType.nonNull || *outcome == nullPasses) return graph.i32(*outcome);
  node->op = Op::Compare;
  node->rawPayload = 0;
  node->cond = nullPasses ? Cond::Eq : Cond::Ne;
  node->inputs.push_back(graph.null());
  node->refType = {};
  return node;
}

Node* foldIsSubtype(Graph& graph, Node* node) {
  Node* sub = node->input(0);
  Node* super = node->input(1);
  if (sub == super) return graph.i32(1);
  if (!super->isAddress()) return node;
  if (sub->isAddress()) return graph.i32(graph.classes.isSubtype(classIn(sub), classIn(super)));
  if (!isClassOf(sub)) return node;
  node->op = Op::InstanceOf;
  node->inputs.assign(1, resolve(sub->input(0)));
  node->refType.klass = classIn(super);
  return foldInstanceOf(graph, node);
}

bool holdsForFloats(Cond cond, double a, double b) {
  switch (cond) {
    case Cond::Eq: return a == b;
    case Cond::Lt: return a < b;
    case Cond::Le: return a <= b;
    case Cond::Gt: return a > b;
    case Cond::Ge: return a >= b;
    default: return !holdsForFloats(negate(cond, Type::F64), a, b);
  }
}

std::optional<bool> areSameObject(Graph& graph, Node* left, Node* right) {
  Node* a = unrefined(left);
  Node* b = unrefined(right);
  if (a == b) return true;
  if (b->isNull() && (left->refType.nonNull || a->refType.nonNull)) return false;
  auto isFresh = [](Node* node) { return node->op == Op::New || node->op == Op::NewArray; };
  auto isDistinct = [&](Node* node) { return isFresh(node) || node->op == Op::Object; };
  if (isDistinct(a) && isDistinct(b)) return false;
  if (right->refType.exact && right->refType.nonNull &&
      (left->refType.klass != nullptr && !graph.classes.isSubtype(right->refType.klass, left->refType.klass))) {
    return false;
  }
  return std::nullopt;
}

// Rewrites `Compare3(a, b) cond 0` as a comparison of a with b, with the same result for NaN. Empty for an unsigned
// `cond`.
std::optional<Condition> withoutCompare3(Cond cond, Node* compare) {
  if (cond > Cond::Gt) return std::nullopt;
  Node* a = resolve(compare->input(0));
  int32_t ifUnordered = compare->get<payload::IfUnordered>();
  bool trueIfUnordered = isFloat(a->type) && *compareRanges(cond, {ifUnordered, ifUnordered}, {0, 0});
  if (trueIfUnordered) cond = negate(negate(cond, Type::I32), a->type);
  return Condition{cond, a, resolve(compare->input(1))};
}

}  // namespace

std::optional<bool> fold(Graph& graph, Condition& condition) {
  auto isFixed = [](Node* value) { return unrefined(value)->isConst() || unrefined(value)->isAddress(); };
  if (isFixed(condition.left) && !isFixed(condition.right)) condition = condition.mirrored();
  Node* left = unrefined(condition.left);
  Node* right = unrefined(condition.right);
  Cond cond = condition.cond;
  if (isFloat(left->type)) {
    if (!left->isConst() || !right->isConst()) return std::nullopt;
    return holdsForFloats(cond, floatValue(left), floatValue(right));
  }
  if (left->type == Type::Ref) {
    std::optional<bool> same = areSameObject(graph, condition.left, condition.right);
    return same ? std::optional(*same == (cond == Cond::Eq)) : std::nullopt;
  }
  if (left == right) return compareRanges(cond, {0, 0}, {0, 0});
  if (left->isAddress() && right->isAddress() && cond <= Cond::Ne) return cond == Cond::Ne;
  if (auto outcome = compareRanges(cond, rangeOf(left), rangeOf(right))) return outcome;
  if (!right->isConst()) return std::nullopt;

  if (left->op == Op::Compare3 && right->asInteger() == 0) {
    if (auto direct = withoutCompare3(cond, left)) return fold(graph, condition = *direct);
  } else if (left->op == Op::Compare || left->op == Op::InstanceOf || left->op == Op::IsSubtype) {
    bool holdsFor1 = *compareRanges(cond, {1, 1}, {right->asInteger(), right->asInteger()});
    if (holdsFor1 == *compareRanges(cond, {0, 0}, {right->asInteger(), right->asInteger()})) return holdsFor1;
    if (left->op == Op::Compare) {
      Condition inner{left->cond, resolve(left->input(0)), resolve(left->input(1))};
      return fold(graph, condition = holdsFor1 ? inner : inner.negated());
    }
    condition = {holdsFor1 ? Cond::Ne : Cond::Eq, left, graph.i32(0)};
  }
  return std::nullopt;
}

Node* fold(Graph& graph, Node* node) {
  switch (node->op) {
    case Op::Add:
    case Op::Sub:
    case Op::Mul:
    case Op::Div:
      if (node->type == Type::F32) return foldFloatBinary<float>(graph, node);
      if (node->type == Type::F64) return foldFloatBinary<double>(graph, node);
      [[fallthrough]];
    case Op::Rem:
    case Op::And:
    case Op::Or:
    case Op::Xor:
    case Op::Shl:
    case Op::Shr:
    case Op::UShr:
    case Op::RotateLeft: return foldIntegerBinary(graph, node);
    case Op::Neg:
    case Op::Abs:
    case Op::Convert:
    case Op::SignExtend8:
    case Op::SignExtend16:
    case Op::ZeroExtend:
    case Op::Bitcast:
    case Op::ByteSwap:
    case Op::PopCount:
    case Op::LeadingZeros:
    case Op::TrailingZeros: return foldUnary(graph, node);
    case Op::Compare:
    case Op::Select: {
      Condition condition = Condition::of(node);
      std::optional<bool> outcome = fold(graph, condition);
      if (node->op == Op::Compare && outcome) return graph.i32(*outcome);
      if (node->op == Op::Select && (outcome || node->input(2) == node->input(3))) {
        return node->input(outcome.value_or(true) ? 2 : 3);
      }
      if (node->op == Op::Compare || !isFloat(condition.left->type)) condition.storeIn(node);
      return node;
    }
    case Op::Compare3: {
      Node* a = node->input(0);
      Node* b = node->input(1);
      if (!a->isConst() || !b->isConst() || a->type != Type::I64) return node;
      return graph.i32((a->asInteger() > b->asInteger()) - (a->asInteger() < b->asInteger()));
    }
    case Op::Load: return foldLoad(graph, node);
    case Op::Refine: return foldRefine(graph, node);
    case Op::InstanceOf: return foldInstanceOf(graph, node);
    case Op::IsSubtype: return foldIsSubtype(graph, node);
    default: return node;
  }
}

}  // namespace moka::jit
