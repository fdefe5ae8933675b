#include "jit/ir/value_facts.h"

#include <algorithm>

namespace moka::jit {
namespace {

constexpr int kRangeDepth = 4;

Range rangeOf(Node* value, int depth);

// The range of an operation that is monotonic in each operand, found by applying it to the four pairs of bounds. If any
// of those overflows, the result may be anything.
template <typename Operation>
Range corners(Type type, Range a, Range b, Operation overflows) {
  Range result{INT64_MAX, INT64_MIN};
  for (int64_t x : {a.low, a.high}) {
    for (int64_t y : {b.low, b.high}) {
      int64_t corner;
      if (overflows(x, y, &corner)) return Range::of(type);
      result = {std::min(result.low, corner), std::max(result.high, corner)};
    }
  }
  return result.isWithin(Range::of(type)) ? result : Range::of(type);
}

Range rangeOfBinary(Node* node, int depth) {
  Type type = node->type;
  Range a = rangeOf(node->input(0), depth);
  Range b = rangeOf(node->input(1), depth);
  bool constantRight = b.low == b.high;
  int shift = static_cast<int>(b.low) & (type == Type::I32 ? 31 : 63);
  switch (node->op) {
    case Op::Add: return corners(type, a, b, [](auto x, auto y, auto* r) { return __builtin_add_overflow(x, y, r); });
    case Op::Sub: return corners(type, a, b, [](auto x, auto y, auto* r) { return __builtin_sub_overflow(x, y, r); });
    case Op::Mul: return corners(type, a, b, [](auto x, auto y, auto* r) { return __builtin_mul_overflow(x, y, r); });
    case Op::And:
      if (a.low >= 0 && b.low >= 0) return {0, std::min(a.high, b.high)};
      if (a.low >= 0 || b.low >= 0) return {0, a.low >= 0 ? a.high : b.high};
      break;
    case Op::Or:
    case Op::Xor:
      if (a.low >= 0 && b.low >= 0) {
        return {0, static_cast<int64_t>((uint64_t{1} << std::bit_width<uint64_t>(a.high | b.high)) - 1)};
      }
      break;
    case Op::UShr:
      if (a.low < 0 && constantRight && shift > 0) return {0, Range::of(type).high >> (shift - 1)};
      if (a.low < 0) break;
      [[fallthrough]];
    case Op::Shr:
      if (constantRight) return {a.low >> shift, a.high >> shift};
      return {std::min<int64_t>(a.low, 0), std::max<int64_t>(a.high, 0)};
    case Op::Div:
      if (constantRight && b.low > 0) return {a.low / b.low, a.high / b.low};
      break;
    case Op::Rem:
      if (b.low >= 0 && b.high > 0) return {a.low >= 0 ? 0 : 1 - b.high, b.high - 1};
      break;
    default: break;
  }
  return Range::of(type);
}

Range rangeOf(Node* value, int depth) {
  value = unrefined(value);
  Range all = Range::of(value->type);
  if (value->isConst()) return {value->asInteger(), value->asInteger()};
  if (value->isAddress()) return {1, UINT32_MAX};
  if (depth-- == 0) return all;
  switch (value->op) {
    case Op::Load: return isArrayLength(value) ? Range{0, INT32_MAX} : rangeOf(value->access.type);
    case Op::Compare:
    case Op::InstanceOf:
    case Op::IsSubtype: return {0, 1};
    case Op::Compare3: return {-1, 1};
    case Op::SignExtend8: return rangeOf(MemoryType::I8);
    case Op::SignExtend16: return rangeOf(MemoryType::I16);
    case Op::ZeroExtend: return {0, UINT32_MAX};
    case Op::PopCount:
    case Op::LeadingZeros:
    case Op::TrailingZeros: return {0, 64};
    case Op::Convert: {
      if (!isInteger(value->input(0)->type)) return all;
      Range source = rangeOf(value->input(0), depth);
      return source.isWithin(all) ? source : all;
    }
    case Op::Add:
    case Op::Sub:
    case Op::Mul:
    case Op::And:
    case Op::Or:
    case Op::Xor:
    case Op::Shr:
    case Op::UShr:
    case Op::Div:
    case Op::Rem: return rangeOfBinary(value, depth);
    default: return all;
  }
}

}  // namespace

Range rangeOf(Node* value) { return rangeOf(value, kRangeDepth); }

Range rangeOf(MemoryType type) {
  switch (type) {
    case MemoryType::I8: return {INT8_MIN, INT8_MAX};
    case MemoryType::U8: return {0, UINT8_MAX};
    case MemoryType::I16: return {INT16_MIN, INT16_MAX};
    case MemoryType::U16: return {0, UINT16_MAX};
    case MemoryType::I32: return Range::of(Type::I32);
    default: return Range::of(Type::I64);
  }
}

std::optional<bool> compareRanges(Cond cond, Range a, Range b) {
  auto opposite = [&]() -> std::optional<bool> {
    std::optional<bool> outcome = compareRanges(negate(cond, Type::I64), a, b);
    return outcome ? std::optional(!*outcome) : std::nullopt;
  };
  switch (cond) {
    case Cond::Eq:
      if (a.high < b.low || b.high < a.low) return false;
      if (a.low == a.high && b.low == b.high) return true;
      return std::nullopt;
    case Cond::Lt:
      if (a.high < b.low) return true;
      if (a.low >= b.high) return false;
      return std::nullopt;
    case Cond::Below: {
      if ((a.low < 0 && a.high >= 0) || (b.low < 0 && b.high >= 0)) return std::nullopt;
      bool sameSign = (a.low < 0) == (b.low < 0);
      return sameSign ? compareRanges(Cond::Lt, a, b) : a.low >= 0;
    }
    case Cond::Gt:
    case Cond::Above: return compareRanges(mirror(cond), b, a);
    default: return opposite();
  }
}

bool isArrayLength(const Node* node) {
  return node->op == Op::Load && node->access.alias == kAliasImmutable && node->access.type == MemoryType::I32 &&
         node->input(0)->type == Type::Ref;
}

bool isClassOf(const Node* node) {
  return node->op == Op::Load && node->access.alias == kAliasImmutable && node->access.type == MemoryType::U32 &&
         node->input(0)->type == Type::Ref;
}

RefType intersect(ClassOracle& classes, RefType a, RefType b) {
  bool keepsA =
      a.exact || b.klass == nullptr || (!b.exact && a.klass != nullptr && classes.isSubtype(a.klass, b.klass));
  // A RefType holds only one class. Given a class and an unrelated interface, keep the class, which says more.
  keepsA = keepsA || (!b.exact && a.klass != nullptr && classes.involvesInterface(b.klass) &&
                      !classes.involvesInterface(a.klass) && !classes.isSubtype(b.klass, a.klass));
  RefType result = keepsA ? a : b;
  result.nonNull = a.nonNull || b.nonNull;
  result.exact = result.exact || (result.klass != nullptr && classes.isFinal(result.klass));
  return result;
}

RefType commonType(ClassOracle& classes, std::span<Node* const> values) {
  RefType result{nullptr, false, true};
  bool first = true;
  for (Node* value : values) {
    RefType type = resolve(value)->refType;
    result.nonNull = result.nonNull && type.nonNull;
    if (resolve(value)->isNull()) continue;
    if (first) {
      result.klass = type.klass;
      result.exact = type.exact;
      first = false;
    } else if (result.klass == type.klass) {
      result.exact = result.exact && type.exact;
    } else {
      result.klass = result.klass && type.klass ? classes.commonSuperclass(result.klass, type.klass) : nullptr;
      result.exact = false;
    }
  }
  return result;
}

std::optional<bool> isInstance(ClassOracle& classes, RefType type, Class* klass) {
  if (type.klass == nullptr) return std::nullopt;
  if (classes.isSubtype(type.klass, klass)) return true;
  if (type.exact) return false;
  if (classes.isSubtype(klass, type.klass)) return std::nullopt;
  if (classes.isFinal(klass) || !(classes.involvesInterface(klass) || classes.involvesInterface(type.klass)))
    return false;
  return std::nullopt;
}

}  // namespace moka::jit
