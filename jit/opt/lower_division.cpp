// Lowers integer Div and Rem. Division by a constant becomes a multiplication by its reciprocal, by the method of
// Granlund and Montgomery, except for LLVM, which does that itself. Any other division gets a separate path for a
// divisor of -1.
#include "jit/ir/value_facts.h"
#include "jit/opt/lowering.h"

namespace moka::jit {
namespace {

// Builds the quotient, rounded towards zero, for a constant divisor of at least 2.
Node* quotientByPositive(Builder& b, Node* dividend, uint64_t divisor) {
  int width = dividend->type == Type::I32 ? 32 : 64;
  int log = std::bit_width(divisor - 1);
  Node* sign =
      rangeOf(dividend).low >= 0 ? b.graph.constant(dividend->type, 0) : b.binary(Op::Shr, dividend, width - 1);
  if (std::has_single_bit(divisor)) {
    return b.binary(Op::Shr, b.binary(Op::Add, dividend, b.binary(Op::UShr, sign, width - log)), log);
  }
  // The reciprocal, scaled to lie between 2^(width-1) and 2^width.
  auto reciprocal = static_cast<int64_t>((static_cast<unsigned __int128>(1) << (width + log - 1)) / divisor + 1);
  Node* floor;
  if (width == 32) {
    Node* product = b.binary(Op::Mul, b.convert(Type::I64, dividend), reciprocal);
    floor = b.convert(Type::I32, b.binary(Op::Shr, product, width + log - 1));
  } else {
    floor = b.binary(Op::Shr, b.binary(Op::Add, b.binary(Op::MulHigh, dividend, reciprocal), dividend), log - 1);
  }
  return b.binary(Op::Sub, floor, sign);
}

}  // namespace

Node* lowerDivision(Builder& b, Node* node) {
  Node* dividend = node->input(0);
  Node* divisor = node->input(1);
  Graph& graph = b.graph;
  if (divisor->isConst() && (divisor->asInteger() < -1 || divisor->asInteger() > 1) && !graph.tier().usesLlvm()) {
    Node* quotient = quotientByPositive(
        b, dividend, divisor->asInteger() < 0 ? -uint64_t(divisor->asInteger()) : divisor->asInteger());
    if (divisor->asInteger() < 0) quotient = b.unary(Op::Neg, quotient);
    return node->op == Op::Div ? quotient : b.binary(Op::Sub, dividend, b.binary(Op::Mul, quotient, divisor));
  }
  // Dividing the most negative integer by -1 overflows, which Java defines and a back end's Div does not.
  Block* isMinusOne = b.continueIf({Cond::Ne, divisor, graph.constant(node->type, -1)}, 1);
  Node* result = b.binary(node->op, dividend, divisor);
  Block* divided = std::exchange(b.block, isMinusOne);
  Node* negated = node->op == Op::Div ? b.unary(Op::Neg, dividend) : graph.constant(node->type, 0);
  return b.merge({{divided, result}, {b.block, negated}});
}

}  // namespace moka::jit
