// Lowers MonitorEnter and MonitorExit to the fast paths that runtime/thread/locking.h describes.
//
// An uncontended lock sets a bit in the object's mark word, and pushes the object on the thread's lock stack. Locking
// the object on top of that stack again only pushes an entry that is marked as recursive. All other cases call the VM.
#include "jit/opt/lowering.h"
#include "jit/opt/vm_layout.h"
#include "runtime/thread/thread.h"

namespace moka::jit {
namespace {

constexpr int kEntrySize = sizeof(uintptr_t);
constexpr Access kTop = vmStateAt(MemoryType::I64, offsetof(Thread, stack.lockStack) + offsetof(LockStack, top));
constexpr Access kEnd = vmStateAt(MemoryType::I64, offsetof(Thread, stack.lockStack) + offsetof(LockStack, end));
constexpr Access kFreeEntry = vmStateAt(MemoryType::I64, 0);
constexpr Access kTopEntry = vmStateAt(MemoryType::I64, -kEntrySize);
constexpr Access kMark = vmStateAt(MemoryType::I32, Object::kMarkOffset);

// Tries to mark an unlocked object as locked. The builder continues where that succeeded, and the result is the block
// where it failed.
Block* setLockBits(Builder& b, Node* object) {
  Node* unlocked = b.load(kMark, object);
  Block* isLocked = b.continueIf({Cond::Eq, b.binary(Op::And, unlocked, mark::kLockMask), b.graph.i32(0)}, 1);
  Node* locked = b.binary(Op::Or, unlocked, mark::kFastLocked);
  Node* found = b.add(Op::AtomicCas, Type::I32, {object, b.graph.i32(0), unlocked, locked});
  found->access = kMark;
  Block* hasChanged = b.continueIf({Cond::Eq, found, unlocked}, 1);
  Block* isSet = b.block;
  b.merge({{isLocked}, {hasChanged}});
  return std::exchange(b.block, isSet);
}

// Tries to unlock the object, with results as for setLockBits(). It clears one bit, because a compare-and-swap would
// first have to load the mark, and that load would wait for the locking instruction to finish.
Block* clearLockBits(Builder& b, Node* object) {
  static_assert(mark::kUnlocked == 0 && mark::kFastLocked == 1 && (mark::kInflated & 1) == 0);
  Node* wasFastLocked = b.add(Op::AtomicTakeBit, Type::I32, {object, b.graph.i32(0)});
  wasFastLocked->access = kMark;
  return b.continueIf({Cond::Ne, wasFastLocked, b.graph.i32(0)}, 1);
}

}  // namespace

void lowerMonitorEnter(Builder& b, Node* node) {
  Node* object = node->input(0);
  Node* thread = b.graph.thread();
  Node* top = b.load(kTop, thread);
  Block* isFull = b.continueIf({Cond::Ne, top, b.load(kEnd, thread)}, 1);

  Node* repeated = b.binary(Op::Or, b.add(Op::AddressOf, Type::I64, {object}), LockStack::kRecursive);
  Node* latest = b.binary(Op::Or, b.load(kTopEntry, top), LockStack::kRecursive);
  Block* isRecursive = b.continueIf({Cond::Ne, latest, repeated}, 0.9F);
  Block* isTaken = setLockBits(b, object);
  Node* first = b.add(Op::AddressOf, Type::I64, {object});
  Node* entry = b.merge({{b.block, first}, {isRecursive, repeated}});
  b.store(kFreeEntry, top, nullptr, entry);
  b.store(kTop, thread, nullptr, b.binary(Op::Add, top, kEntrySize));
  Block* locked = b.block;

  b.merge({{isFull}, {isTaken}});
  Node* entered =
      b.callLeaf(b.graph.classes.addressOf(SlowPath::TryEnterInflatedMonitor), Type::I32, {thread, object}, kAliasAny);
  Block* isEntered = b.continueIf({Cond::Eq, entered, b.graph.i32(0)}, 0.5F);
  callRuntimeFor(b, node, SlowPath::EnterMonitor, Type::Void, {object});
  b.merge({{locked}, {isEntered}, {b.block}});
}

void lowerMonitorExit(Builder& b, Node* node) {
  Node* object = node->input(0);
  Node* thread = b.graph.thread();
  Node* top = b.load(kTop, thread);
  // This is 0 if the top entry is the object's first lock, and kRecursive if it is a repeated one.
  Node* difference = b.binary(Op::Xor, b.load(kTopEntry, top), b.add(Op::AddressOf, Type::I64, {object}));
  Block* isNotFirst = b.continueIf({Cond::Eq, difference, b.graph.i64(0)}, 0.9F);
  Block* isInflated = clearLockBits(b, object);
  Block* released = std::exchange(b.block, isNotFirst);
  Block* isElsewhere = b.continueIf({Cond::Eq, difference, b.graph.i64(LockStack::kRecursive)}, 1);
  b.merge({{released}, {b.block}});
  b.store(kTop, thread, nullptr, b.binary(Op::Sub, top, kEntrySize));
  Block* popped = b.block;

  b.merge({{isInflated}, {isElsewhere}});
  b.callLeaf(b.graph.classes.addressOf(SlowPath::ExitMonitor), Type::Void, {thread, object}, kAliasAny);
  b.merge({{popped}, {b.block}});
}

}  // namespace moka::jit
