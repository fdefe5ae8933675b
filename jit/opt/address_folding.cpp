// The pass `addresses`: moves constants and small shifts out of an access's index, into its offset and scale, where the
// processor's addressing applies them for free.
//
//   Load base, (i + 2), scale=4, offset=16   =>   Load base, i, scale=4, offset=24
#include "jit/ir/loops.h"
#include "jit/ir/value_facts.h"
#include "jit/opt/passes.h"

namespace moka::jit {
namespace {

constexpr int64_t kMaxDisplacement = 1 << 24;

void foldIndex(Graph& graph, Node* node) {
  Access& access = node->access;
  Node*& index = node->inputs[1];
  auto fits = [](Node* constant) {
    return constant->isConst() && Range{-kMaxDisplacement, kMaxDisplacement}.contains(constant->asInteger());
  };
  // An I32 index must never be negative, so the constant can be taken out only if the rest is known not to be.
  if (index->op == Op::Add && fits(index->input(1)) &&
      (index->type == Type::I64 || rangeOf(index->input(0)).low >= 0)) {
    access.offset += static_cast<int32_t>(index->input(1)->asInteger()) * access.scale;
    index = index->input(0);
  }
  if (index->op == Op::Shl && index->type == Type::I64 && access.scale == 1 && index->input(1)->isConst() &&
      index->input(1)->asInteger() <= 3) {
    access.scale = 1 << index->input(1)->asInteger();
    index = index->input(0);
  }
  if (fits(index)) {
    access.offset += static_cast<int32_t>(index->asInteger()) * access.scale;
    access.scale = 1;
    index = graph.i32(0);
  }
}

}  // namespace

void foldAddresses(Graph& graph) {
  for (Block* block : graph.blocks) {
    for (Node* node : block->nodes) {
      if (node->has(kReads | kWrites) && node->op != Op::CallLeaf) foldIndex(graph, node);
    }
  }
}

}  // namespace moka::jit
