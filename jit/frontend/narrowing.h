// The JVM computes with ints, and narrows one when it is stored, returned or cast as a smaller type.
#pragma once

#include "jit/ir/builder.h"
#include "runtime/base/basic_type.h"

namespace moka::jit {

// Cuts an int down to a boolean, byte, char or short. For any other type it returns the value as it is.
inline Node* narrow(Builder& b, BasicType type, Node* value) {
  switch (type) {
    case BasicType::Boolean: return b.binary(Op::And, value, 1);
    case BasicType::Byte: return b.unary(Op::SignExtend8, value);
    case BasicType::Char: return b.binary(Op::And, value, UINT16_MAX);
    case BasicType::Short: return b.unary(Op::SignExtend16, value);
    default: return value;
  }
}

}  // namespace moka::jit
