#include "jit/ir/builder.h"

#include <algorithm>

#include "jit/ir/cfg.h"
#include "jit/ir/value_facts.h"

namespace moka::jit {
namespace {

// If both are refinements of one value, returns the last node that their chains of Refines share. Otherwise nullptr.
Node* commonOrigin(Node* a, Node* b) {
  if (a == b) return a;
  if (unrefined(a) != unrefined(b)) return nullptr;
  for (; a->op == Op::Refine; a = a->input(0)) {
    for (Node* other = b; other->op == Op::Refine; other = other->input(0)) {
      if (other == a) return a;
    }
  }
  return a;
}

}  // namespace

Node* Builder::add(Node* node) {
  // There is no block after a check that always fails. Callers may go on building, and their nodes are dropped.
  if (block == nullptr) return node;
  Node* folded = fold(graph, node);
  if (folded == node) append(block, node);
  return folded;
}

Node* Builder::binary(Op op, Node* left, int64_t right) {
  bool shifts = op == Op::Shl || op == Op::Shr || op == Op::UShr || op == Op::RotateLeft;
  return binary(op, left, graph.constant(shifts ? Type::I32 : left->type, right));
}

Node* Builder::compare(Condition condition) {
  Node* node = graph.newNode(Op::Compare, Type::I32, {condition.left, condition.right});
  node->cond = condition.cond;
  return add(node);
}

Node* Builder::select(Condition condition, Node* ifTrue, Node* ifFalse) {
  Node* node = graph.newNode(Op::Select, ifTrue->type, {condition.left, condition.right, ifTrue, ifFalse});
  node->cond = condition.cond;
  return add(node);
}

Node* Builder::instanceOf(Node* object, Class* klass, bool nullPasses) {
  Node* node = graph.newNode(Op::InstanceOf, Type::I32, {object});
  node->refType.klass = klass;
  node->set<payload::NullPasses>(nullPasses);
  return add(node);
}

Node* Builder::refine(Node* value, Node* proof, RefType type) {
  if (value->type != Type::Ref && proof->isConst()) return value;
  Node* node = graph.newNode(Op::Refine, value->type, {value, proof});
  node->refType = type;
  return add(node);
}

Node* Builder::load(Access access, Node* base, Node* index, RefType type) {
  Node* node = graph.newNode(Op::Load, typeOf(access.type), {base, index != nullptr ? index : graph.i32(0)});
  node->access = access;
  node->refType = type;
  return add(node);
}

Node* Builder::store(Access access, Node* base, Node* index, Node* value) {
  Node* node = graph.newNode(Op::Store, Type::Void, {base, index != nullptr ? index : graph.i32(0), value});
  node->access = access;
  return add(node);
}

void Builder::fence(FenceKind kind) { add(Op::Fence, Type::Void)->set<payload::Fence>(kind); }

Node* Builder::callLeaf(const void* function, Type type, std::initializer_list<Node*> arguments, Alias writes) {
  Node* call = add(Op::CallLeaf, type, arguments);
  call->set<payload::Callee>(function);
  call->access.alias = writes;
  return call;
}

Node* Builder::guard(Condition condition, Trap blame, FrameState* state) {
  if (std::optional<bool> outcome = isReachable() ? fold(graph, condition) : true) {
    if (!*outcome) trap(blame, state);
    return graph.i32(0);
  }
  Node* node = add(Op::Guard, Type::Void, {condition.left, condition.right});
  node->cond = condition.cond;
  node->trap = blame;
  node->state = state;
  return node;
}

void Builder::trap(Trap blame, FrameState* state) {
  Node* node = graph.newNode(Op::Trap, Type::Void);
  node->trap = blame;
  node->state = state;
  terminate(node);
}

std::pair<Block*, Block*> Builder::branch(Condition condition, float probability) {
  Block* from = std::exchange(block, nullptr);
  if (from == nullptr) return {};
  if (std::optional<bool> outcome = fold(graph, condition)) {
    return {*outcome ? from : nullptr, *outcome ? nullptr : from};
  }
  Node* node = graph.newNode(Op::Branch, Type::Void, {condition.left, condition.right});
  node->cond = condition.cond;
  append(from, node);
  // A probability of 1 - kColdProbability must make the other side cold, even if the subtraction would round up.
  addEdge(from, graph.newBlock(), std::max(probability, kColdProbability));
  addEdge(from, graph.newBlock(), probability >= 1 - kColdProbability ? kColdProbability : 1 - probability);
  for (size_t i = 0; i < 2; i++) from->successors[i]->frequency = from->frequency * from->probabilities[i];
  return {from->successors[0], from->successors[1]};
}

Block* Builder::continueIf(Condition condition, float probability) {
  auto [holds, fails] = branch(condition, probability);
  block = holds;
  return fails;
}

void Builder::jump(Block* target) {
  if (block == nullptr) return;
  addEdge(block, target);
  terminate(graph.newNode(Op::Jump, Type::Void));
}

void Builder::terminate(Node* terminator) {
  if (block != nullptr) append(std::exchange(block, nullptr), terminator);
}

Node* Builder::merge(std::vector<Arrival> arrivals) {
  Node* anyValue = arrivals.empty() ? nullptr : arrivals.back().value;
  std::erase_if(arrivals, [](const Arrival& arrival) { return arrival.block == nullptr; });
  if (arrivals.size() <= 1) {
    block = arrivals.empty() ? nullptr : arrivals[0].block;
    return arrivals.empty() ? anyValue : arrivals[0].value;
  }
  Block* joined = graph.newBlock();
  joined->frequency = 0;
  std::vector<Node*> values;
  for (const Arrival& arrival : arrivals) {
    joined->frequency += arrival.block->frequency;
    block = arrival.block;
    jump(joined);
    values.push_back(arrival.value);
  }
  block = joined;
  return values[0] == nullptr ? nullptr : phi(joined, values);
}

Node* Builder::phi(Block* at, std::span<Node* const> values) {
  Node* origin = values[0];
  for (Node* value : values) {
    if (origin != nullptr) origin = commonOrigin(origin, value);
  }
  if (origin != nullptr) return origin;
  Node* node = graph.newNode(Op::Phi, values[0]->type, values);
  if (node->type == Type::Ref) node->refType = commonType(graph.classes, values);
  node->block = at;
  at->phis.push_back(node);
  return node;
}

}  // namespace moka::jit
