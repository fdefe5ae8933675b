// Lowers New, NewArray and Box. The fast path takes memory by advancing the pointer of the thread's allocation buffer,
// or uses the site's place on the object stack. It writes the header and zeroes through a plain address, and only then
// makes that a reference. If there is no room, a slow path calls the VM.
#include <bitset>

#include "jit/ir/value_facts.h"
#include "jit/opt/lowering.h"
#include "jit/opt/memory_effects.h"
#include "jit/opt/vm_layout.h"
#include "runtime/code/object_stack.h"
#include "runtime/thread/thread.h"

namespace moka::jit {
namespace {

constexpr int64_t kMaxBytesClearedByStores = 128;
using ByteSet = std::bitset<kMaxBytesClearedByStores>;

constexpr Access kTlabTop = vmStateAt(MemoryType::I64, offsetof(Thread, tlab) + offsetof(Tlab, top));
constexpr Access kTlabEnd = vmStateAt(MemoryType::I64, offsetof(Thread, tlab) + offsetof(Tlab, end));
constexpr Access kStackTop =
    vmStateAt(MemoryType::I64, offsetof(Thread, stack.objectStack) + offsetof(ObjectStack, top));
constexpr Access kStackEnd =
    vmStateAt(MemoryType::I64, offsetof(Thread, stack.objectStack) + offsetof(ObjectStack, end));
constexpr float kShortArrayProbability = 0.9F;

// The stores that initialise a new object before any code could read it. The bytes that they write need no zeroing.
struct InitializingStores {
  ByteSet written;
  Node* last = nullptr;
};

// Scans the nodes after an allocation, up to the next safepoint. It also drops the write barriers of stores into the
// object, which is still young.
InitializingStores findInitializingStores(Node* object, std::span<Node* const> following) {
  InitializingStores stores;
  bool isUnseen = true;
  for (Node* node : following) {
    if (node->has(kSafepoint)) break;
    Access& access = node->access;
    if (node->op == Op::Store && unrefined(node->input(0)) == object && node->input(1)->isConst(0)) {
      access.skipsBarrier = true;
      isUnseen = isUnseen && access.ordering == Ordering::Plain;
      if (!isUnseen || access.offset < 0 || access.offset + sizeOf(access.type) > kMaxBytesClearedByStores) continue;
      for (int i = 0; i < sizeOf(access.type); i++) stores.written.set(access.offset + i);
      stores.last = node;
    } else if (!node->has(kPure) && node->op != Op::Anchor) {
      bool readsElsewhere = node->op == Op::Load && unrefined(node->input(0)) != object;
      isUnseen = isUnseen && readsElsewhere;
    }
  }
  return stores;
}

void initialize(Builder& b, Node* address, MemoryType type, int64_t offset, Node* value) {
  b.store({.type = type, .offset = static_cast<int32_t>(offset)}, address, nullptr, value);
}

// Zeroes the object from offset `from` to `size`. A small one gets single stores, which skip the words in `written`.
void clear(Builder& b, Node* address, int64_t from, Node* size, const ByteSet& written) {
  if (!size->isConst() || size->asInteger() > kMaxBytesClearedByStores) {
    b.add(Op::ZeroMemory, Type::Void, {b.binary(Op::Add, address, from), b.binary(Op::Sub, size, from)});
    return;
  }
  for (int64_t offset = from; offset < size->asInteger(); offset += 8) {
    bool isWritten = ((written >> offset) & ByteSet(0xFF)) == ByteSet(0xFF);
    if (!isWritten) initialize(b, address, MemoryType::I64, offset, b.graph.i64(0));
  }
}

// Builds the test of whether the object fits its place on the object stack. Returns the path on which it does, with the
// address. The builder continues on the path that must use the heap.
Arrival findStackPlace(Builder& b, const Node* node, Node* size) {
  if (node->stackBytes == 0) return {nullptr};
  Block* isTooLarge = b.continueIf({Cond::BelowEq, size, b.graph.i64(node->stackBytes)}, kShortArrayProbability);
  Node* top = b.load(kStackTop, b.graph.thread());
  Block* isFull = b.continueIf({Cond::BelowEq, top, b.load(kStackEnd, b.graph.thread())}, 1);
  Node* address = b.binary(Op::Add, top, int64_t{node->stackOffset} - b.graph.objectStackBytes);
  // The object in which this one will be stored may have found no room, or have been moved to the heap since.
  Block* isHeldInHeap = nullptr;
  if (node->op != Op::Box && !node->inputs.empty() && node->inputs.back()->type == Type::Ref) {
    Node* depth = b.binary(Op::Sub, top, b.add(Op::AddressOf, Type::I64, {node->inputs.back()}));
    isHeldInHeap =
        b.continueIf({Cond::BelowEq, b.binary(Op::Sub, depth, 1), b.graph.i64(b.graph.objectStackBytes - 1)}, 1);
  }
  Arrival place{b.block, address};
  b.merge({{isTooLarge}, {isFull}, {isHeldInHeap}});
  return place;
}

// Builds both paths of an allocation. `fillBody` initialises all but the header at a given address, and `slowCall`
// calls the VM.
template <typename FillBody, typename SlowCall>
Node* allocate(Builder& b, const Node* node, Node* klass, Node* size, FillBody fillBody, SlowCall slowCall) {
  Arrival onStack = findStackPlace(b, node, size);
  Node* thread = b.graph.thread();
  Node* address = b.load(kTlabTop, thread);
  Node* newTop = b.binary(Op::Add, address, size);
  Block* slow = b.continueIf({Cond::BelowEq, newTop, b.load(kTlabEnd, thread)}, 1);
  b.store(kTlabTop, thread, nullptr, newTop);
  address = b.merge({onStack, {b.block, address}});
  initialize(b, address, MemoryType::I32, Object::kMarkOffset, b.graph.i32(0));
  initialize(b, address, MemoryType::U32, Object::kClassOffset, klass);
  fillBody(address);
  Node* object = b.add(Op::ToRef, Type::Ref, {address});
  Arrival fast{b.block, object};
  b.block = slow;
  Node* slowObject = slowCall();
  object->refType.nonNull = slowObject->refType.nonNull = true;
  return b.merge({fast, {b.block, slowObject}});
}

}  // namespace

NewObject lowerNew(Builder& b, Node* node, std::span<Node* const> following) {
  Node* klass = b.graph.address(node->refType.klass);
  Node* size = b.graph.i64(b.graph.classes.instanceSizeOf(node->refType.klass));
  InitializingStores stores = findInitializingStores(node, following);
  SlowPath slowPath = node->stackBytes != 0 ? SlowPath::NewInstanceWantingStack : SlowPath::NewInstance;
  Node* object = allocate(
      b, node, klass, size, [&](Node* address) { clear(b, address, Object::kHeaderSize, size, stores.written); },
      [&] { return callRuntimeFor(b, node, slowPath, Type::Ref, {klass}); });
  return {object, stores.last};
}

void moveObjectStack(Builder& b, int64_t bytes) {
  Node* thread = b.graph.thread();
  if (bytes != 0) b.store(kStackTop, thread, nullptr, b.binary(Op::Add, b.load(kStackTop, thread), bytes));
}

// Takes the box from the class's cache if the value is in its range, and otherwise allocates one.
Node* lowerBox(Builder& b, Node* node) {
  Node* value = node->input(0);
  Node* cache = node->input(1);
  Node* index = b.binary(Op::Sub, value, node->get<payload::LowestCached>());
  Block* isCached = b.continueIf({Cond::AboveEq, index, b.convert(value->type, loadLength(b, cache))}, 0.5F);
  Node* fresh = nullptr;
  if (b.isReachable()) {
    fresh = lowerNew(b, node, {}).object;
    b.store(node->access, fresh, nullptr, value);
    b.fence(FenceKind::Publish);
  }
  Block* isFresh = std::exchange(b.block, isCached);
  Node* cached = b.isReachable() ? b.load(elementAccess(BasicType::Reference), cache, index, node->refType) : nullptr;
  return b.merge({{isFresh, fresh}, {b.block, cached}});
}

Node* lowerNewArray(Builder& b, Node* node) {
  Node* klass = node->input(0);
  Node* length = node->input(1);
  Node* wideLength = b.add(Op::ZeroExtend, Type::I64, {length});
  Node* size = b.binary(Op::Add, b.binary(Op::Mul, wideLength, sizeOf(node->access.type)),
                        Object::kElementsOffset + Object::kAlignment - 1);
  size = b.binary(Op::And, size, -Object::kAlignment);
  auto fillBody = [&](Node* address) {
    initialize(b, address, MemoryType::I64, Object::kLengthOffset, wideLength);
    if (!node->get<payload::Uncleared>()) clear(b, address, Object::kElementsOffset, size, {});
  };
  SlowPath slowPath = node->stackBytes != 0 ? SlowPath::NewArrayWantingStack : SlowPath::NewArray;
  return allocate(b, node, klass, size, fillBody, [&] {
    return callRuntimeFor(b, node, slowPath, Type::Ref, {klass, length});
  });
}

}  // namespace moka::jit
