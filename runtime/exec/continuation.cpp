#include "runtime/exec/continuation.h"

#include <bit>

#include "runtime/base/rules.h"
#include "runtime/code/debugged_frames.h"
#include "runtime/code/stubs.h"
#include "runtime/exec/debugging/virtual_frames.h"
#include "runtime/exec/virtual_blocking.h"
#include "runtime/link/errors.h"
#include "runtime/link/java_calls.h"
#include "runtime/object/heap.h"
#include "runtime/object/roots.h"
#include "runtime/object/well_known.h"
#include "runtime/thread/locking.h"
#include "runtime/thread/monitor.h"
#include "runtime/thread/safepoint.h"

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

bool hasRoomFor(Thread& self, size_t stackBytes) {
  return reinterpret_cast<uintptr_t>(self.stack.continuation) + kStackOverdraft >= self.os.realStackLimit + stackBytes;
}

bool toolsFollow(bool isVirtualThread) {
  return debugging::followsVirtualThreads.load(std::memory_order_relaxed) && isVirtualThread;
}

void announcePinned(Thread& self, const Event<Thread&>& event) {
  HandleScope scope(self);
  self.stack.pins++;
  event.announce(self);
  self.stack.pins--;
}

// `awaited` is the monitor for which the thread was unblocked, if any. Others must not wait while it is suspended.
[[gnu::noinline]] void announceChangeOfThread(Thread& self, Monitor* awaited = nullptr) {
  HandleScope scope(self);
  debugging::events::runningThreadChanged.announce(self);
  if (awaited != nullptr && self.requests.isSuspended) awaited->unblockOneVirtual();
  pollSafepoint(self);
}

[[gnu::noinline]] void announceReturnToCarrier(Thread& self, Handle continuation) {
  if (Object* chunk = chunkOf(continuation); chunk == nullptr || stack_chunk::stackBytes(chunk) == 0) {
    Entered again(self, continuation, true);
    announcePinned(self, debugging::events::virtualThreadEnding);
    self.requests.stopException = nullptr;  // It came too late.
  }
  announceChangeOfThread(self);
}

CodeAddress thawAndResume(Thread& self, FrameLink* entryFrame) {
  Object* chunk = chunkOf(self.stack.continuation->continuation);
  Resumption* resumption = stack_chunk::resumptionOf(chunk);
  stack_chunk::thaw(self, chunk, entryFrame);
  if (toolsFollow(self.stack.continuation->isVirtualThread)) [[unlikely]] {
    debugging::unpackNotes(self);
    announceChangeOfThread(self, monitorAwaitedIn(resumption));
  }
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

// A debugger's notes on frames are keyed by their addresses, and only a virtual thread takes them along. That stays
// only for an exception that the debugger has left for it with its carrier.
bool isHeldByDebugger(const Thread& self) {
  if (self.stack.continuation->isVirtualThread) return self.requests.stopException != nullptr;
  const DebuggedFrames& frames = *self.debug.frames;
  return !frames.saved.empty() || !frames.watches.empty() || frames.request.frame != nullptr;
}

Result<void> run(Thread& self, Handle continuation, bool hasYielded, bool isVirtualThread) {
  Entered entered(self, continuation, isVirtualThread);
  if (!hasYielded) {
    if (toolsFollow(isVirtualThread)) [[unlikely]] {
      announceChangeOfThread(self);
      announcePinned(self, debugging::events::virtualThreadStarted);
    }
    static Method* const kEnter = requiredMethod(classes.Continuation, "enter", "(Ljdk/internal/vm/Continuation;Z)V");
    MOKA_TRY(callMethod(self, kEnter, {continuation, false}));
    return {};
  }
  possibleSafepoint();
  size_t bytes = stack_chunk::stackBytes(chunkOf(continuation));
  if (!hasRoomFor(self, bytes)) return raiseStackOverflow(self);
  stubs.resumeJava(&self, bytes, thawAndResume);
  return self.hasException() ? Thrown{} : Result<void>();
}

// What borrowFrames() is to do with the frames, which it clears once that is done. The stopped world guards it.
const std::function<void()>* useOfBorrowedFrames = nullptr;

// Makes the chunk large enough for the locks that the compiler has left out too, which a debugger may take. Afterwards
// the frames can be frozen again however full the heap is.
bool makeRoomForElidedLocks(Thread& self) {
  int elided = 0;
  for (JavaFrames frames = JavaFrames::ofCurrentThread(self); !frames.atEnd(); frames.next()) {
    if (frames.scope() != nullptr) elided += std::popcount(frames.scope()->elidedLocks);
  }
  auto placeholder = reinterpret_cast<uintptr_t>(self.stack.continuation->continuation.get());
  for (int i = 0; i < elided; i++) self.stack.lockStack.push(placeholder | LockStack::kRecursive);
  bool hasRoom = static_cast<bool>(FramesToFreeze(self).makeRoom());
  self.stack.lockStack.top -= elided;
  self.pendingException = nullptr;
  return hasRoom;
}

CodeAddress thawAndLend(Thread& self, FrameLink* entryFrame) {
  Object* chunk = chunkOf(self.stack.continuation->continuation);
  Resumption* resumption = stack_chunk::resumptionOf(chunk);
  stack_chunk::thaw(self, chunk, entryFrame);
  debugging::unpackNotes(self);
  bool isCompiled = Frame::top(self).kind() == Frame::Kind::Compiled;
  if (makeRoomForElidedLocks(self)) (*std::exchange(useOfBorrowedFrames, nullptr))();
  if (countLocks(self) != 0) locking::gatherOnLockStack(self);
  FramesToFreeze frames(self);
  MOKA_CHECK(frames.makeRoom());
  freeze(self, frames, resumption);
  return stubs.afterRuntimeCall[isCompiled];
}

}  // namespace

Result<void> enter(Thread& self, Handle continuation, bool hasYielded, bool isVirtualThread) {
  Result<void> result = run(self, continuation, hasYielded, isVirtualThread);
  if (toolsFollow(isVirtualThread)) [[unlikely]]
    announceReturnToCarrier(self, continuation);
  return result;
}

bool borrowFrames(Thread& self, const WorldStopped& /*world*/, Handle virtualThread, const std::function<void()>& use) {
  // A thread has room for only one request, which the borrowed frames may need.
  if (self.debug.has(DebugState::kRequest)) return false;
  // These are no handles, since those that `use` makes must outlive the call.
  Object** continuation = globalRoots().addAnywhere(debugging::continuationOf(virtualThread.get()));
  Object** exception = globalRoots().addAnywhere(std::exchange(self.pendingException, nullptr));
  useOfBorrowedFrames = &use;
  {
    Entered entered(self, Handle(continuation), true);
    size_t bytes = stack_chunk::stackBytes(chunkOf(Handle(continuation)));
    // The tool needs some stack of its own, so it gets no overdraft.
    if (hasRoomFor(self, bytes + kStackOverdraft)) stubs.resumeJava(&self, bytes, thawAndLend);
  }
  self.pendingException = *exception;
  globalRoots().release(exception);
  globalRoots().release(continuation);
  return std::exchange(useOfBorrowedFrames, nullptr) == nullptr;
}

Result<Pin> prepareToYield(Thread& self, FramesToFreeze& frames) {
  const RunningContinuation& entry = *self.stack.continuation;
  int64_t locksHeld = countLocks(self);
  if (self.stack.pins != 0) return Pin::CriticalSection;
  if (isPinnedByLocks(entry, locksHeld)) return Pin::Monitor;
  if (frames.haveNativeFrames()) return Pin::NativeFrame;
  if (entry.isVirtualThread && locksHeld != 0) locking::gatherOnLockStack(self);
  MOKA_TRY(frames.makeRoom());
  if (self.debug.frames == nullptr) [[likely]]
    return Pin::None;
  // During a collection there, a debugger may have taken locks that the compiler had left out.
  if (countLocks(self) != locksHeld) return prepareToYield(self, frames);
  return isHeldByDebugger(self) ? Pin::NativeFrame : Pin::None;
}

Result<Pin> yield(Thread& self) {
  FramesToFreeze frames(self);
  Pin pin = MOKA_TRY(prepareToYield(self, frames));
  if (pin == Pin::None) freeze(self, frames, nullptr);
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
