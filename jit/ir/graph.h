// A method as a control-flow graph of blocks of SSA values.
//
// What a back end may rely on, after lowering:
//  - Only lowered ops remain, no node is replaced, and every node in a block is used or has an effect.
//  - Graph::blocks is in reverse postorder with blocks[i]->id == i; the entry is first and has no predecessor.
//    Loops may be irreducible. Block::frequency and Block::loopDepth are up to date.
//  - No edge is critical, a block's successors are distinct, and a block with one predecessor has no phi.
//  - Node ids are below Graph::nodeCount(), so side tables can be vectors.
//
// All that a back end reads is inline or plain data, because the LLVM module links against nothing of ours.
// Everything lives in the graph's arena, and no destructor runs.
#pragma once

#include <bit>
#include <cstdint>
#include <memory_resource>
#include <span>
#include <unordered_map>
#include <vector>

#include "jit/ir/class_oracle.h"
#include "jit/ir/ops.h"
#include "jit/ir/tiers.h"
#include "jit/ir/trap.h"

namespace moka::jit {

template <typename T>
using ArenaVector = std::pmr::vector<T>;

struct Block;
class Trace;

// An object that escape analysis has removed, with its contents at one frame state, from which deoptimisation rebuilds
// it. See ObjectRecipe in runtime/code/code_image.h.
struct VirtualObject {
  Node* identity = nullptr;  // Its refType.klass is the class to build.
  // First a Presence, which says whether the object is virtual, null or an existing one. Then that existing object, and
  // then the value of each field. Any of these may be another Virtual node.
  std::span<Node*> values;
  std::span<Access> fields;  // The type and offset of each field value. Fields that are not listed are zero.
};

// The interpreter's view of one Java frame, with IR values in its slots. Deoptimisation rebuilds the frame from it. For
// an inlined method, `caller` leads to the enclosing frames, which many states share.
struct FrameState {
  // As a bci: before the first bytecode, and before a synchronized method locks.
  static constexpr int32_t kMethodEntry = -1;

  Method* method = nullptr;
  int32_t bci = 0;
  bool afterCall = false;  // Continue after the invoke at bci, whose arguments are popped. Otherwise execute bci.
  uint16_t localCount = 0;
  uint16_t stackCount = 0;
  // Locals, operand stack, then locked objects from the oldest on. A dead slot, and the second slot of a long or
  // double, is nullptr.
  std::span<Node*> values;
  uint16_t elidedLocks = 0;  // Bit i: lock i is not really held, and deoptimisation must take it.
  FrameState* caller = nullptr;
  uint32_t visit = 0;  // The Graph::newVisit() number of the last walk that came here.
  // The removed objects that this state or its callers refer to. Set only in the innermost frame.
  std::span<VirtualObject> virtualObjects;

  std::span<Node*> locals() const { return values.first(localCount); }
  std::span<Node*> stack() const { return values.subspan(localCount, stackCount); }
  std::span<Node*> locks() const { return values.subspan(localCount + stackCount); }
};

// Calls visit(Node*&) on every slot of one frame, dead ones too, and then on the values of its virtual objects.
template <typename Visit>
void forEachSlot(const FrameState& frame, Visit&& visit) {
  for (Node*& value : frame.values) visit(value);
  for (const VirtualObject& object : frame.virtualObjects) {
    for (Node*& value : object.values) visit(value);
  }
}

// Calls visit(Node*&) on every live value of a state, its callers and its virtual objects.
template <typename Visit>
void forEachValue(const FrameState* state, Visit&& visit) {
  for (; state != nullptr; state = state->caller) {
    forEachSlot(*state, [&](Node*& value) {
      if (value != nullptr) visit(value);
    });
  }
}

// What happens when a call ends in an exception.
enum class OnException : uint8_t {
  Unwind,      // The frame is popped.
  Deoptimize,  // The interpreter rethrows it in Node::state.
  // The call ends its block. Successor 0 follows a return. Successor 1 is the landing pad: the exception is pending
  // in the thread, only the reserved registers hold anything, and the call's value does not exist.
  Catch,
};

struct Node {
  Op op;
  Type type;
  Cond cond = Cond::Eq;
  OnException onException = OnException::Unwind;  // For safepoints.
  uint32_t id;
  Block* block = nullptr;  // nullptr if floating.
  ArenaVector<Node*> inputs;
  int64_t rawPayload = 0;    // The payload's bits, for code that treats all ops alike. Other code uses get() and set().
  uint16_t stackOffset = 0;  // For an allocation on the object stack: its offset in the frame's part of that stack.
  uint16_t stackBytes = 0;   // The bytes reserved for it there, or 0 if it is allocated in the heap.
  Access access;
  RefType refType;
  FrameState* state = nullptr;
  Trap trap;
  std::span<uint32_t> table;
  Node* replacement = nullptr;  // Set by a pass; Graph::applyReplacements() then rewrites the uses.

  Node(Op op, Type type, uint32_t id, std::pmr::memory_resource* arena) : op(op), type(type), id(id), inputs(arena) {}

  Node* input(size_t index) const { return inputs[index]; }
  bool has(uint16_t flags) const { return (info(op).flags & flags) != 0; }

  template <typename Payload>
  typename Payload::Value get() const {
    requirePayload(Payload::kKind);
    return (typename Payload::Value)rawPayload;
  }
  template <typename Payload>
  void set(typename Payload::Value value) {
    requirePayload(Payload::kKind);
    rawPayload = (int64_t)value;
  }

  bool isConst() const { return op == Op::Const; }
  bool isConst(int64_t value) const { return op == Op::Const && rawPayload == value; }
  bool isAddress() const { return op == Op::Address; }
  bool isNull() const { return type == Type::Ref && isConst(0); }
  bool isTerminator() const { return has(kTerminator) || onException == OnException::Catch; }
  bool isNullCheck() const { return op == Op::Guard && cond == Cond::Ne && input(1)->isNull(); }
  // The alias class that the access can touch. For one by Unsafe, the payload may narrow kAliasAny.
  Alias reach() const {
    return access.alias == kAliasAny && info(op).payload == PayloadKind::Reach ? get<payload::Reach>() : access.alias;
  }

  // The value of a Const.
  int64_t asInteger() const { return get<payload::Constant>(); }
  float asFloat() const { return std::bit_cast<float>(static_cast<int32_t>(asInteger())); }
  double asDouble() const { return std::bit_cast<double>(asInteger()); }
  // The value of an Address.
  template <typename T>
  T* asPointer() const {
    return static_cast<T*>(const_cast<void*>(get<payload::Pointer>()));
  }

 private:
  // Crashes if the op has another payload. It cannot call fatal(), which the LLVM module does not link against, but the
  // crash report still names the method and the pass.
  void requirePayload(PayloadKind kind) const {
    if (info(op).payload != kind) __builtin_trap();
  }
};

inline int64_t calleeAddressOf(const Node& call) { return reinterpret_cast<int64_t>(call.get<payload::Callee>()); }

struct Block {
  uint32_t id;
  uint32_t loopDepth = 0;
  // Expected executions for each entry to the method. Slow paths are far below their neighbours.
  double frequency = 1;
  // The share of `frequency` that goes to each successor.
  ArenaVector<float> probabilities;
  ArenaVector<Block*> predecessors;
  ArenaVector<Block*> successors;
  ArenaVector<Node*> phis;
  ArenaVector<Node*> nodes;    // The last is the terminator.
  Block* dominator = nullptr;  // The immediate one.
  uint32_t dominatorDepth = 0;
  bool isCold = false;  // Reached only by a slow path or towards a trap: best placed after all other code.

  Block(uint32_t id, std::pmr::memory_resource* arena)
      : id(id), probabilities(arena), predecessors(arena), successors(arena), phis(arena), nodes(arena) {}

  Node* terminator() const { return nodes.back(); }
  size_t indexOfPredecessor(const Block* predecessor) const {
    size_t index = 0;
    while (predecessors[index] != predecessor) index++;
    return index;
  }
  bool dominates(const Block* other) const {
    while (other->dominatorDepth > dominatorDepth) other = other->dominator;
    return other == this;
  }
};

// The probability of an edge to a slow path. A block that only such edges lead to is cold.
inline constexpr float kColdProbability = 1e-5F;

class Graph {
  std::pmr::monotonic_buffer_resource arena_{size_t{32} << 10};

 public:
  explicit Graph(ClassOracle& classes) : classes(classes) {}

  ClassOracle& classes;
  Method* method = nullptr;
  int level = 0;
  // The types of the arguments, receiver first. Code for on-stack replacement (OSR) has one I64 instead: the address of
  // the values that the interpreter hands over.
  std::vector<Type> parameterTypes;
  Type returnType = Type::Void;
  std::vector<Block*> blocks;
  bool lowered = false;
  bool isWeighed = false;         // The last pass has set the frequencies of the blocks, and the text form shows them.
  bool isWatched = false;         // -XX:PrintFilter matches the method.
  bool hasVectorLanes = false;    // The Vector API has been expanded into lanes, which LLVM should join again.
  uint32_t objectStackBytes = 0;  // How much of the thread's object stack one frame of this code reserves.
  Trace* trace = nullptr;

  const Tier& tier() const { return tierAt(level); }
  Block* entry() const { return blocks.front(); }
  uint32_t nodeCount() const { return nodeCount_; }

  // The rest is for the frontend and the passes.

  // A node that is in no block yet.
  Node* newNode(Op op, Type type, std::span<Node* const> inputs);
  Node* newNode(Op op, Type type, std::initializer_list<Node*> inputs = {}) {
    return newNode(op, type, std::span(inputs.begin(), inputs.size()));
  }
  Node* copyNode(const Node& original);
  FrameState* copyState(const FrameState& original);  // The copy shares only the caller's state.
  Block* newBlock();
  FrameState* newState(size_t valueCount);
  template <typename T>
  std::span<T> newArray(size_t count) {
    T* items = static_cast<T*>(arena_.allocate(count * sizeof(T), alignof(T)));
    for (size_t i = 0; i < count; i++) new (items + i) T();
    return {items, count};
  }

  template <typename Items>
  auto copyArray(const Items& items) {
    auto copy = newArray<typename Items::value_type>(items.size());
    std::copy(items.begin(), items.end(), copy.begin());
    return copy;
  }

  // Returns the constant. Equal constants are always the same node, so pointers can be compared.
  Node* constant(Type type, int64_t bits);
  Node* i32(int32_t value) { return constant(Type::I32, value); }
  Node* i64(int64_t value) { return constant(Type::I64, value); }
  Node* f32(float value) { return constant(Type::F32, std::bit_cast<int32_t>(value)); }
  Node* f64(double value) { return constant(Type::F64, std::bit_cast<int64_t>(value)); }
  Node* null() { return constant(Type::Ref, 0); }
  Node* address(const void* pointer);  // Null gives the Const 0.
  Node* address(Class* klass);         // Also sets the node's refType.klass, which marks it as a class's address.
  const std::pmr::unordered_map<const void*, Node*>& addresses() const { return addresses_; }
  Node* object(int64_t rootSlot, Class* klass);
  Node* thread();

  // Starts a walk that must see each shared FrameState only once. The walk stores this number in FrameState::visit.
  uint32_t newVisit() { return ++visits_; }

  // Makes every use of a replaced node use its replacement, and takes replaced nodes out of their blocks.
  void applyReplacements();

 private:
  uint32_t nodeCount_ = 0;
  uint32_t visits_ = 0;
  std::unordered_map<int64_t, Node*> constants_[6];  // By Type.
  std::pmr::unordered_map<int64_t, Node*> objects_{&arena_};
  std::pmr::unordered_map<const void*, Node*> addresses_{&arena_};
  Node* thread_ = nullptr;
};

// The node that stands for `node` once replacements are applied.
inline Node* resolve(Node* node) {
  while (node->replacement != nullptr) node = node->replacement;
  return node;
}

// Like resolve(), but also skips Refine nodes, to give the value that was checked.
inline Node* unrefined(Node* node) {
  node = resolve(node);
  while (node->op == Op::Refine) node = resolve(node->input(0));
  return node;
}

}  // namespace moka::jit
