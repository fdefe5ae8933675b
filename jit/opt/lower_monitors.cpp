// Lowers MonitorEnter and MonitorExit to the fast paths that runtime/thread/locking.h describes.
//
// An uncontended lock sets a bit in the object's mark word, and pushes the object on the thread's lock stack. Locking
// the object on top of that stack again only pushes an entry that is marked as recursive. All other cases call the VM.
#include "jit/opt/lowering.h"
#include "jit/opt/vm_layout.h"
#include "runtime/base/flags.h"
#include "runtime/object/class.h"
#include "runtime/thread/biased_locking.h"
#include "runtime/thread/thread.h"

namespace moka::jit {
namespace {

constexpr Access ofLockStack(MemoryType type, size_t offset) {
  return vmStateAt(type, offsetof(Thread, stack.lockStack) + offset);
}

constexpr int kEntrySize = sizeof(uintptr_t);
constexpr Access kTop = ofLockStack(MemoryType::I64, offsetof(LockStack, top));
constexpr Access kEnd = ofLockStack(MemoryType::I64, offsetof(LockStack, end));
constexpr Access kBias = ofLockStack(MemoryType::I32, offsetof(LockStack, bias));
constexpr Access kIsDisturbed = ofLockStack(MemoryType::I8, offsetof(LockStack, isDisturbed));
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

Node* callLeaf(Builder& b, SlowPath path, Type type, std::initializer_list<Node*> arguments) {
  return b.callLeaf(b.graph.classes.addressOf(path), type, arguments, kAliasAny);
}

void push(Builder& b, Node* top, Node* entry) {
  b.store(kFreeEntry, top, nullptr, entry);
  b.store(kTop, b.graph.thread(), nullptr, b.binary(Op::Add, top, kEntrySize));
}

// Continues where the thread is disturbed, and returns the block where it is not.
Block* continueIfDisturbed(Builder& b) {
  return b.continueIf({Cond::Ne, b.load(kIsDisturbed, b.graph.thread()), b.graph.i32(0)}, 0);
}

// The ways out of the code for a lock.
struct Outcomes {
  std::vector<Block*> done;
  std::vector<Block*> failed;
};

void join(Builder& b, const std::vector<Block*>& blocks) {
  std::vector<Arrival> paths;
  for (Block* block : blocks) paths.push_back({block});
  b.merge(paths);
}

// Takes a lock that is biased to this thread, and leaves one that may become so to the leaf. The builder continues with
// any other.
void enterBiased(Builder& b, Node* object, Node* top, Outcomes& outcomes) {
  Node* bias = b.binary(Op::And, b.load(kMark, object), static_cast<int32_t>(mark::kBiasMask));
  Block* isNotOurs = b.continueIf({Cond::Eq, bias, b.load(kBias, b.graph.thread())}, 0.7F);
  push(b, top, b.binary(Op::Or, b.add(Op::AddressOf, Type::I64, {object}), LockStack::kBiased));
  b.fence(FenceKind::Order);
  outcomes.done.push_back(continueIfDisturbed(b));
  Node* isLocked = callLeaf(b, SlowPath::SettleBiasedEnter, Type::I32, {b.graph.thread()});
  outcomes.failed.push_back(b.continueIf({Cond::Ne, isLocked, b.graph.i32(0)}, 0.5F));
  outcomes.done.push_back(std::exchange(b.block, isNotOurs));

  Block* cannotBeBiased = b.continueIf({Cond::Eq, bias, b.graph.i32(0)}, 0.5F);
  Node* klass = b.convert(Type::I64, b.load(vmStateAt(MemoryType::I32, Object::kClassOffset), object));
  Node* revoked = b.load(vmStateAt(MemoryType::I8, offsetof(Class, revokedBiases)), klass);
  outcomes.failed.push_back(b.continueIf({Cond::Ge, revoked, b.graph.i32(biased_locking::kMostRevocations)}, 0.5F));
  b.merge({{cannotBeBiased}, {b.block}});
}

// Releases the lock if the top entry is a biased one of the object. The builder continues where it is not.
void exitBiased(Builder& b, Node* object, Node* top, Node* difference, Outcomes& outcomes) {
  Block* isNotBiased = b.continueIf({Cond::Eq, difference, b.graph.i64(LockStack::kBiased)}, 0.7F);
  b.fence(FenceKind::Order);
  b.store(kTop, b.graph.thread(), nullptr, b.binary(Op::Sub, top, kEntrySize));
  outcomes.done.push_back(continueIfDisturbed(b));
  callLeaf(b, SlowPath::SettleBiasedExit, Type::Void, {b.graph.thread(), object});
  outcomes.done.push_back(std::exchange(b.block, isNotBiased));
}

}  // namespace

void lowerMonitorEnter(Builder& b, Node* node) {
  Node* object = node->input(0);
  Node* thread = b.graph.thread();
  Node* top = b.load(kTop, thread);
  Outcomes outcomes;
  outcomes.failed.push_back(b.continueIf({Cond::Ne, top, b.load(kEnd, thread)}, 1));
  if (flags::UseBiasedLocking) enterBiased(b, object, top, outcomes);

  Node* repeated = b.binary(Op::Or, b.add(Op::AddressOf, Type::I64, {object}), LockStack::kRecursive);
  Node* latest = b.binary(Op::Or, b.load(kTopEntry, top), LockStack::kRecursive);
  Block* isRecursive = b.continueIf({Cond::Ne, latest, repeated}, 0.9F);
  outcomes.failed.push_back(setLockBits(b, object));
  Node* first = b.add(Op::AddressOf, Type::I64, {object});
  push(b, top, b.merge({{b.block, first}, {isRecursive, repeated}}));
  outcomes.done.push_back(b.block);

  join(b, outcomes.failed);
  Node* entered = callLeaf(b, SlowPath::TryEnterMonitor, Type::I32, {thread, object});
  outcomes.done.push_back(b.continueIf({Cond::Eq, entered, b.graph.i32(0)}, 0.5F));
  callRuntimeFor(b, node, SlowPath::EnterMonitor, Type::Void, {object});
  outcomes.done.push_back(b.block);
  join(b, outcomes.done);
}

void lowerMonitorExit(Builder& b, Node* node) {
  Node* object = node->input(0);
  Node* thread = b.graph.thread();
  Node* top = b.load(kTop, thread);
  // This is the kind of the top entry if that is the object's, where 0 is its first lock.
  Node* difference = b.binary(Op::Xor, b.load(kTopEntry, top), b.add(Op::AddressOf, Type::I64, {object}));
  Outcomes outcomes;
  if (flags::UseBiasedLocking) exitBiased(b, object, top, difference, outcomes);
  Block* isNotFirst = b.continueIf({Cond::Eq, difference, b.graph.i64(0)}, 0.9F);
  Block* isInflated = clearLockBits(b, object);
  Block* released = std::exchange(b.block, isNotFirst);
  Block* isElsewhere = b.continueIf({Cond::Eq, difference, b.graph.i64(LockStack::kRecursive)}, 1);
  b.merge({{released}, {b.block}});
  b.store(kTop, thread, nullptr, b.binary(Op::Sub, top, kEntrySize));
  outcomes.done.push_back(b.block);

  b.merge({{isInflated}, {isElsewhere}});
  callLeaf(b, SlowPath::ExitMonitor, Type::Void, {thread, object});
  outcomes.done.push_back(b.block);
  join(b, outcomes.done);
}

}  // namespace moka::jit
