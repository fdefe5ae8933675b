#include "jit/ir/graph.h"

#include <algorithm>

#include "jit/ir/limits.h"
#include "jit/ir/trace.h"

namespace moka::jit {

Node* Graph::newNode(Op op, Type type, std::span<Node* const> inputs) {
  limits::checkNodeCount(nodeCount_ + 1);
  auto* node = new (arena_.allocate(sizeof(Node), alignof(Node))) Node(op, type, nodeCount_++, &arena_);
  node->inputs.assign(inputs.begin(), inputs.end());
  if (trace != nullptr) trace->placeNew(node);
  return node;
}

FrameState* Graph::copyState(const FrameState& original) {
  FrameState* copy = newArray<FrameState>(1).data();
  *copy = original;
  copy->values = copyArray(original.values);
  copy->virtualObjects = copyArray(original.virtualObjects);
  for (VirtualObject& object : copy->virtualObjects) object.values = copyArray(object.values);
  return copy;
}

Node* Graph::copyNode(const Node& original) {
  Node* copy = newNode(original.op, original.type);
  uint32_t id = copy->id;
  *copy = original;
  copy->id = id;
  copy->block = nullptr;
  if (trace != nullptr) trace->place(copy, trace->positionOf(&original));
  return copy;
}

Block* Graph::newBlock() {
  auto* block = new (arena_.allocate(sizeof(Block), alignof(Block))) Block(blocks.size(), &arena_);
  blocks.push_back(block);
  return block;
}

FrameState* Graph::newState(size_t valueCount) {
  FrameState* state = newArray<FrameState>(1).data();
  state->values = newArray<Node*>(valueCount);
  return state;
}

Node* Graph::constant(Type type, int64_t bits) {
  if (type == Type::I32 || type == Type::F32) bits = static_cast<int32_t>(bits);
  Node*& node = constants_[static_cast<int>(type)][bits];
  if (node == nullptr) {
    node = newNode(Op::Const, type);
    node->set<payload::Constant>(bits);
  }
  return node;
}

Node* Graph::address(const void* pointer) {
  if (pointer == nullptr) return i64(0);
  Node*& node = addresses_[pointer];
  if (node == nullptr) {
    node = newNode(Op::Address, Type::I64);
    node->set<payload::Pointer>(pointer);
  }
  return node;
}

Node* Graph::address(Class* klass) {
  Node* node = address(static_cast<const void*>(klass));
  node->refType.klass = klass;
  return node;
}

Node* Graph::object(int64_t rootSlot, Class* klass) {
  Node*& node = objects_[rootSlot];
  if (node == nullptr) {
    node = newNode(Op::Object, Type::Ref);
    node->set<payload::RootSlot>(rootSlot);
    node->refType = {klass, klass != nullptr, true};
  }
  return node;
}

Node* Graph::thread() {
  if (thread_ == nullptr) thread_ = newNode(Op::Thread, Type::I64);
  return thread_;
}

void Graph::applyReplacements() {
  uint32_t visit = newVisit();
  auto rewrite = [visit](ArenaVector<Node*>& nodes) {
    std::erase_if(nodes, [](Node* node) { return node->replacement != nullptr; });
    for (Node* node : nodes) {
      for (Node*& input : node->inputs) input = resolve(input);
      for (FrameState* state = node->state; state != nullptr && state->visit != visit; state = state->caller) {
        state->visit = visit;
        for (Node*& value : state->values) {
          if (value != nullptr) value = unrefined(value);
        }
        for (VirtualObject& object : state->virtualObjects) {
          for (Node*& value : object.values) value = unrefined(value);
        }
      }
    }
  };
  for (Block* block : blocks) {
    rewrite(block->phis);
    rewrite(block->nodes);
  }
}

}  // namespace moka::jit
