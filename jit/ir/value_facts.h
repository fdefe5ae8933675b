// What a value's definition alone says about it: the range of an integer, and the type of a reference.
#pragma once

#include <cstdint>
#include <optional>

#include "jit/ir/graph.h"

namespace moka::jit {

struct Range {
  int64_t low;
  int64_t high;

  static Range of(Type type) { return type == Type::I32 ? Range{INT32_MIN, INT32_MAX} : Range{INT64_MIN, INT64_MAX}; }
  bool contains(int64_t value) const { return low <= value && value <= high; }
  bool isWithin(Range other) const { return other.low <= low && high <= other.high; }
};

// The bounds of an integer value, judged from the few operations that lead to it. Branches and guards are not
// considered.
Range rangeOf(Node* value);
// The values that survive a store to, and a load from, memory of this type.
Range rangeOf(MemoryType type);
// The outcome of comparing any value of `a` with any of `b`, if it is always the same.
std::optional<bool> compareRanges(Cond cond, Range a, Range b);

bool isArrayLength(const Node* node);
// Whether the node loads the Class* of its first input.
bool isClassOf(const Node* node);

// The Class* in an I64 constant.
inline Class* classIn(const Node* constant) { return constant->asPointer<Class>(); }

// What is known of a value that has both types.
RefType intersect(ClassOracle& classes, RefType a, RefType b);
// What is known of a value that is one of these.
RefType commonType(ClassOracle& classes, std::span<Node* const> values);
// Whether a non-null object of this type is an instance of the class. Empty if that is not known.
std::optional<bool> isInstance(ClassOracle& classes, RefType type, Class* klass);

}  // namespace moka::jit
