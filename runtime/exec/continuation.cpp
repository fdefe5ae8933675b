#include "runtime/exec/continuation.h"

#include "runtime/base/rules.h"
#include "runtime/code/debugged_frames.h"
#include "runtime/code/stubs.h"
#include "runtime/link/errors.h"
#include "runtime/link/java_calls.h"
#include "runtime/object/heap.h"
#include "runtime/object/well_known.h"
#include "runtime/thread/locking.h"

namespace moka::continuation {
namespace {

// How far thawed frames may reach into the reserve below the stack limit. They may have filled the stack of a carrier
// whose own frames were smaller.
constexpr size_t kStackOverdraft = OsThread::kStackReserve / 3;

// The usual answer is zero, which needs no call.
int64_t countLocks(Thread& self) {
  bool holdsNone = self.stack.lockStack.entries().empty() && self.blocking.ownedMonitors == nullptr;
  return holdsNone ? 0 : locking::countHeld(self);
}

// Makes a continuation the thread's innermost for as long as it lives.
class Entered {
 public:
  Entered(Thread& self, Handle continuation, bool isVirtualThread)
      : self_(self), entry_{self.stack.continuation, continuation, self.stack.lastFrame, isVirtualThread} {
    JavaStack& stack = self.stack;
    entry_.frameLockCount = stack.frameLocks.size();
    entry_.lockCount = countLocks(self);
    entry_.pins = std::exchange(stack.pins, 0);
    if (isVirtualThread && entry_.lockCount != 0) {
      locking::gatherOnLockStack(self);
      entry_.carrierLocks.assign(stack.lockStack.bottom(), stack.lockStack.top);
      stack.lockStack.top = stack.lockStack.bottom();
      entry_.lockCount = 0;
    }
    stack.continuation = &entry_;
  }

  ~Entered() {
    // A virtual thread that ends gives up the locks that it took through JNI.
    if (entry_.isVirtualThread && countLocks(self_) != 0) locking::exitAll(self_);
    for (uintptr_t lock : entry_.carrierLocks) self_.stack.lockStack.push(lock);
    self_.stack.pins = entry_.pins;
    self_.stack.continuation = entry_.outer;
  }

  Entered(const Entered&) = delete;
  Entered& operator=(const Entered&) = delete;

 private:
  Thread& self_;
  RunningContinuation entry_;
};

Object* chunkOf(Handle continuation) { return heap::load(continuation.get(), offsets.Continuation_tail); }

CodeAddress thawAndResume(Thread& self, FrameLink* entryFrame) {
  Object* chunk = chunkOf(self.stack.continuation->continuation);
  Resumption* resumption = stack_chunk::resumptionOf(chunk);
  stack_chunk::thaw(self, chunk, entryFrame);
  if (resumption == nullptr) return stubs.afterRuntimeCall[false];
  bool isCompiled = Frame::top(self).kind() == Frame::Kind::Compiled;
  HandleScope scope(self);
  resumption->resume(self);
  return stubs.afterRuntimeCall[isCompiled];
}

// Whether the continuation holds locks that cannot go with it.
bool isPinnedByLocks(const RunningContinuation& entry, int64_t locksHeld) {
  return locksHeld != entry.lockCount && (jdk.monitorsPin || !entry.isVirtualThread);
}

// A debugger's notes on frames are keyed by their addresses, so those frames must stay where they are.
bool isHeldByDebugger(const Thread& self) {
  const DebuggedFrames* frames = self.debug.frames.get();
  return frames != nullptr && (!frames->saved.empty() || !frames->watches.empty() || frames->request.frame != nullptr);
}

}  // namespace

Result<void> enter(Thread& self, Handle continuation, bool hasYielded, bool isVirtualThread) {
  Entered entered(self, continuation, isVirtualThread);
  if (!hasYielded) {
    static Method* const kEnter = requiredMethod(classes.Continuation, "enter", "(Ljdk/internal/vm/Continuation;Z)V");
    MOKA_TRY(callMethod(self, kEnter, {continuation, false}));
    return {};
  }
  possibleSafepoint();
  size_t bytes = stack_chunk::stackBytes(chunkOf(continuation));
  if (reinterpret_cast<uintptr_t>(&entered) + kStackOverdraft < self.os.realStackLimit + bytes)
    return raiseStackOverflow(self);
  stubs.resumeJava(&self, bytes, thawAndResume);
  return self.hasException() ? Thrown{} : Result<void>();
}

Result<Pin> prepareToYield(Thread& self, FramesToFreeze& frames) {
  const RunningContinuation& entry = *self.stack.continuation;
  int64_t locksHeld = countLocks(self);
  if (self.stack.pins != 0) return Pin::CriticalSection;
  if (isPinnedByLocks(entry, locksHeld)) return Pin::Monitor;
  if (frames.haveNativeFrames()) return Pin::NativeFrame;
  if (entry.isVirtualThread && locksHeld != 0) locking::gatherOnLockStack(self);
  MOKA_TRY(frames.makeRoom());
  return isHeldByDebugger(self) ? Pin::NativeFrame : Pin::None;
}

Result<Pin> yield(Thread& self) {
  FramesToFreeze frames(self);
  Pin pin = MOKA_TRY(prepareToYield(self, frames));
  if (pin == Pin::None) frames.freeze(nullptr);
  return pin;
}

Pin findPin(Thread& self, Handle scope) {
  int64_t pins = self.stack.pins;
  int64_t locksHeld = countLocks(self);
  Frame frame = Frame::top(self);
  for (RunningContinuation* entry = self.stack.continuation; entry != nullptr; entry = entry->outer) {
    if (pins != 0) return Pin::CriticalSection;
    if (isPinnedByLocks(*entry, locksHeld)) return Pin::Monitor;
    while (frame.kind() != Frame::Kind::Entry) frame = frame.caller();
    frame = frame.caller();
    if (frame.calleeLink() != entry->anchor) return Pin::NativeFrame;
    if (heap::load(entry->continuation.get(), offsets.Continuation_scope) == scope.get()) break;
    pins = entry->pins;
    locksHeld = entry->lockCount;
  }
  return Pin::None;
}

}  // namespace moka::continuation
