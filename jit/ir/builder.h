// Appends nodes to a graph, folding them as it goes.
#pragma once

#include <utility>
#include <vector>

#include "jit/ir/fold.h"
#include "jit/ir/graph.h"

namespace moka::jit {

constexpr Type typeOf(MemoryType type) {
  switch (type) {
    case MemoryType::U32:
    case MemoryType::I64: return Type::I64;
    case MemoryType::F32: return Type::F32;
    case MemoryType::F64: return Type::F64;
    case MemoryType::HeapRef:
    case MemoryType::RawRef: return Type::Ref;
    default: return Type::I32;
  }
}

// A path that is to meet others: the block that ends it so far, and the value that it brings, if any.
struct Arrival {
  Block* block;
  Node* value = nullptr;
};

class Builder {
 public:
  Builder(Graph& graph, Block* block) : graph(graph), block(block) {}

  Graph& graph;
  // Has no terminator yet. nullptr after one, until another block is chosen.
  Block* block;

  bool isReachable() const { return block != nullptr; }

  // Folds the node, and appends it if it is still needed.
  Node* add(Node* node);
  Node* add(Op op, Type type, std::initializer_list<Node*> inputs = {}) { return add(graph.newNode(op, type, inputs)); }

  Node* unary(Op op, Node* value) { return add(op, value->type, {value}); }
  Node* binary(Op op, Node* left, Node* right) { return add(op, left->type, {left, right}); }
  // The constant takes the left operand's type, or I32 for a shift.
  Node* binary(Op op, Node* left, int64_t right);
  Node* convert(Type type, Node* value) { return value->type == type ? value : add(Op::Convert, type, {value}); }
  Node* compare(Condition condition);
  Node* select(Condition condition, Node* ifTrue, Node* ifFalse);
  Node* instanceOf(Node* object, Class* klass, bool nullPasses);
  Node* refine(Node* value, Node* proof, RefType type = {});
  // A value that no pass will use above this point.
  Node* pin(Node* value, RefType type = {}) { return refine(value, add(Op::Anchor, Type::Void), type); }

  Node* load(Access access, Node* base, Node* index = nullptr, RefType type = {});
  Node* store(Access access, Node* base, Node* index, Node* value);
  void fence(FenceKind kind);
  Node* callLeaf(const void* function, Type type, std::initializer_list<Node*> arguments, Alias writes);

  // The proof for a Refine. If the condition cannot hold, the block ends in a trap.
  Node* guard(Condition condition, Trap trap, FrameState* state);
  void trap(Trap trap, FrameState* state);

  // Ends the block. Returns new blocks for true and false; one is nullptr if it cannot be reached.
  std::pair<Block*, Block*> branch(Condition condition, float probability);
  // Goes on where the condition holds, and returns the block for where it does not. Either may be nullptr.
  Block* continueIf(Condition condition, float probability);
  // Runs `slowPath` where the condition does not hold, which is rare, and joins the two paths again.
  void unless(Condition condition, auto slowPath) {
    auto [holds, fails] = branch(condition, 1);
    block = fails;
    if (isReachable()) slowPath();
    merge({{holds}, {block}});
  }
  void jump(Block* target);
  void terminate(Node* terminator);
  // Joins the arrivals that have a block and goes on from there. Returns their merged value.
  Node* merge(std::vector<Arrival> arrivals);
  // The value at a block whose predecessors bring these values.
  Node* phi(Block* at, std::span<Node* const> values);
};

}  // namespace moka::jit
