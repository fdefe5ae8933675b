// Appends nodes to a graph, folding them as it goes.
#pragma once

#include <utility>
#include <vector>

#include "jit/ir/fold.h"
#include "jit/ir/graph.h"

namespace moka::jit {

// The type of the value that a load from such memory yields.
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

// One of the paths that merge() joins: its last block so far, and the value that it brings, if any.
struct Arrival {
  Block* block;
  Node* value = nullptr;
};

class Builder {
 public:
  Builder(Graph& graph, Block* block) : graph(graph), block(block) {}

  Graph& graph;
  // The block to which nodes are appended. It becomes nullptr when the block is terminated, and the builder then drops
  // all nodes until another block is chosen.
  Block* block;

  bool isReachable() const { return block != nullptr; }

  // Folds the node and appends it, unless folding finds an existing node with the same value. Returns the node to use.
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
  // The same value with a more precise type, which holds only below `proof`: a Guard or an Anchor.
  Node* refine(Node* value, Node* proof, RefType type = {});
  // Ties a value to the present position, so that no pass moves a use of the result above it.
  Node* pin(Node* value, RefType type = {}) { return refine(value, add(Op::Anchor, Type::Void), type); }

  Node* load(Access access, Node* base, Node* index = nullptr, RefType type = {});
  Node* store(Access access, Node* base, Node* index, Node* value);
  void fence(FenceKind kind);
  // Calls a C++ function that reaches no safepoint. `writes` is the alias class that it may change.
  Node* callLeaf(const void* function, Type type, std::initializer_list<Node*> arguments, Alias writes);

  // Adds a check that traps unless the condition holds, and returns it as the proof for a Refine. If the condition is
  // known to hold, nothing is added. If it is known to fail, the block ends in a trap.
  Node* guard(Condition condition, Trap trap, FrameState* state);
  void trap(Trap trap, FrameState* state);

  // Ends the block with a branch, and returns the blocks for true and for false. If the outcome is known, there is no
  // branch and the other block is nullptr. `probability` is that of true.
  std::pair<Block*, Block*> branch(Condition condition, float probability);
  // Branches, and continues building on the side where the condition holds. Returns the block for the other side.
  // Either side is nullptr if it cannot be reached.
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
  // Joins the paths in a new block, skipping those that have no block, and continues building there. Returns the merged
  // value.
  Node* merge(std::vector<Arrival> arrivals);
  // Merges one value from each predecessor of `at`. Adds a phi only if the values differ.
  Node* phi(Block* at, std::span<Node* const> values);
};

// A builder that adds nodes to a finished block, before its terminator. It must not end the block.
class BuilderAtEnd : public Builder {
 public:
  BuilderAtEnd(Graph& graph, Block* block) : Builder(graph, block), terminator_(block->terminator()) {
    block->nodes.pop_back();
  }
  ~BuilderAtEnd() { terminator_->block->nodes.push_back(terminator_); }
  BuilderAtEnd(const BuilderAtEnd&) = delete;
  BuilderAtEnd& operator=(const BuilderAtEnd&) = delete;

 private:
  Node* terminator_;
};

}  // namespace moka::jit
