#include "runtime/exec/debugging/frame_values.h"

#include <algorithm>

#include "runtime/bytecode/slot_liveness.h"
#include "runtime/code/compiled_method.h"
#include "runtime/exec/debugging/interests.h"
#include "runtime/exec/rebuilt_objects.h"
#include "runtime/object/local_types.h"
#include "runtime/thread/biased_locking.h"
#include "runtime/thread/locking.h"

namespace moka::debugging {
namespace {

std::span<const Location> lockLocations(const Frame& frame, const Scope& scope) {
  return {frame.code().image.values.data() + scope.firstValue + scope.localCount + scope.stackCount, scope.lockCount};
}

bool isVirtual(Location location) { return location.kind() == Location::Kind::Virtual; }

// This cannot block, as no other thread has seen the object. The lock of a carrier's frame must not become its virtual
// thread's.
void takeElidedLock(const Frame& frame, Handle object) {
  RunningContinuation* entry = frame.thread().stack.virtualThreadEntry();
  if (entry == nullptr || static_cast<const void*>(frame.framePointer()) < entry)
    return locking::enter(frame.thread(), object);
  biased_locking::revoke(frame.thread().stack.lockStack, object.get());
  bool isHeld = (object->mark & mark::kLockMask) != mark::kUnlocked;
  if (!isHeld) object->mark |= mark::kFastLocked;
  entry->carrierLocks.push_back(reinterpret_cast<uintptr_t>(object.get()) | (isHeld ? LockStack::kRecursive : 0));
}

SavedScope saveScope(const Frame& frame, const Scope& scope, const RebuiltObjects& objects) {
  SavedScope slots;
  const Location* next = frame.code().image.values.data() + scope.firstValue;
  auto copy = [&](int count) {
    for (; count > 0; count--, next++) slots.push_back({objects.read(*next), next->isReference()});
  };
  copy(scope.localCount);
  slots.resize(scope.method->maxLocals);
  copy(scope.stackCount);
  for (uint32_t i = 0, elided = scope.elidedLocks; i < scope.lockCount; i++, elided >>= 1) {
    copy(1);
    if ((elided & 1) != 0) takeElidedLock(frame, Handle(&slots.back().value.ref));
  }
  return slots;
}

// The thread's stack objects must have been exposed.
Result<SavedFrame*, HeapIsFull> save(Thread& self, const Frame& frame) {
  if (SavedFrame* saved = DebuggedFrames::findSaved(frame)) return saved;
  const std::vector<Scope>& scopes = frame.code().image.scopes;
  RebuiltObjects objects(frame);
  if (!objects.make(self, scopes[frame.site().scope], WhenSpent::Collect)) return HeapIsFull{};
  SavedFrame& saved = DebuggedFrames::of(frame.thread()).saved[frame.framePointer()];
  for (int32_t index = frame.site().scope; index != Scope::kNone; index = scopes[index].caller)
    saved[&scopes[index]] = saveScope(frame, scopes[index], objects);
  frame.deoptimizeOnReturn();
  return &saved;
}

}  // namespace

Result<FrameValues, HeapIsFull> FrameValues::of(Thread& self, const JavaFrames& frame) {
  exposeStackObjects(self, frame.physical().thread());
  FrameValues values;
  values.method_ = frame.method();
  values.bci_ = frame.bci();
  values.hasBegun_ = frame.hasBegun();
  if (frame.scope() != nullptr) {
    values.saved_ = &MOKA_TRY(save(self, frame.physical()))->at(frame.scope());
  } else {
    values.interpreted_ = &frame.physical().interpreted();
  }
  return values;
}

FrameKey FrameValues::key() const { return saved_ != nullptr ? FrameKey{saved_} : interpreted_->framePointer(); }

BasicType FrameValues::typeOf(int local) const {
  if (local < 0 || local >= (hasBegun_ ? method_->maxLocals : method_->argumentSlots)) return BasicType::Void;
  if (!hasBegun_) return argumentTypesOf(*method_)[local];
  SlotState state = method_->liveness().at(bci_, [&](int slot) { return read(slot).i; });
  if (!state.isLive(local)) return BasicType::Void;
  return state.isReference(local) ? BasicType::Reference : LocalTypes(*method_).at(bci_, local);
}

void FrameValues::write(int local, Value value) const {
  if (saved_ != nullptr) {
    (*saved_)[local] = {value.asSlot(), value.type() == BasicType::Reference};
  } else {
    interpreted_->local(local) = value.asSlot();
  }
}

Result<void, HeapIsFull> takeElidedLocks(Thread& self, JavaFrames frames) {
  for (; !frames.atEnd(); frames.next()) {
    const Scope* scope = frames.scope();
    if (scope == nullptr || DebuggedFrames::findSaved(frames.physical()) != nullptr) continue;
    if (scope->elidedLocks != 0 || std::ranges::any_of(lockLocations(frames.physical(), *scope), isVirtual))
      MOKA_TRY(FrameValues::of(self, frames));
  }
  return {};
}

Result<void, HeapIsFull> exposeAllObjects(Thread& self, Thread& owner) {
  exposeStackObjects(self, owner);
  for (JavaFrames frames(owner); !frames.atEnd(); frames.next()) {
    const Scope* scope = frames.scope();
    if (scope == nullptr) continue;
    std::span<const Location> values(frames.physical().code().image.values.data() + scope->firstValue,
                                     scope->localCount + scope->stackCount + scope->lockCount);
    if (scope->elidedLocks != 0 || std::ranges::any_of(values, isVirtual)) MOKA_TRY(save(self, frames.physical()));
  }
  return {};
}

std::vector<Object*> locksOf(const JavaFrames& frame) {
  const Frame& physical = frame.physical();
  Method& method = *frame.method();
  std::vector<Object*> locks;
  if (frame.scope() == nullptr) {
    // The frames' locks are in the order of the stack, so those of one frame can be found by bisection.
    const std::vector<FrameLock>& all = physical.thread().stack.frameLocks;
    auto lock = std::ranges::lower_bound(all, FrameKey{physical.framePointer()}, std::greater<>(), &FrameLock::frame);
    for (; lock != all.end() && lock->frame == physical.framePointer(); ++lock) locks.push_back(lock->object);
    if (method.isNative() && method.isSynchronized())
      locks.push_back(method.isStatic() ? method.holder->mirror().get() : physical.interpreted().local(0).ref);
  } else if (SavedFrame* saved = DebuggedFrames::findSaved(physical)) {
    for (SavedSlot lock : std::span(saved->at(frame.scope())).last(frame.scope()->lockCount))
      locks.push_back(lock.value.ref);
  } else {
    for (Location lock : lockLocations(physical, *frame.scope())) locks.push_back(physical.read(lock).ref);
  }
  std::ranges::reverse(locks);
  return locks;
}

}  // namespace moka::debugging
