// The part of a Thread that describes its Java frames, and the locks and objects that those frames own.
#pragma once

#include <unordered_map>
#include <vector>

#include "runtime/object/handle.h"
#include "runtime/thread/lock_stack.h"

namespace moka {

struct FrameLink;

// Where compiled frames keep the objects that die with them: see runtime/code/object_stack.h.
struct ObjectStack {
  uintptr_t top = 0;  // May go past `end`, in which case the frames beyond it allocate in the heap.
  uintptr_t end = 0;
};

// A lock that an interpreted or native frame holds, and must release when it is unwound.
struct FrameLock {
  const void* frame;
  Object* object;
};

// A continuation whose frames are on the stack: see runtime/exec/continuation.h. This record lies in the C++ frame of
// Continuation.enterSpecial.
struct RunningContinuation {
  RunningContinuation* outer;
  Handle continuation;
  FrameLink* anchor;  // The link to the frame of enterSpecial. All younger Java frames are the continuation's.
  bool isVirtualThread;
  // What the thread had when the continuation was entered.
  size_t frameLockCount = 0;
  int64_t lockCount = 0;
  int64_t pins = 0;
  // The locks that the carrier holds, as entries of a lock stack. They are kept here because its virtual thread does
  // not hold them.
  std::vector<uintptr_t> carrierLocks{};
};

struct JavaStack {
  // While the thread is outside Java code: the link to its youngest Java frame, or null if it has none.
  FrameLink* lastFrame = nullptr;
  LockStack lockStack;
  ObjectStack objectStack;
  std::vector<FrameLock> frameLocks;  // Oldest first.
  // The real return address of each compiled frame that will deoptimise when control comes back to it.
  std::unordered_map<const FrameLink*, const uint8_t*> divertedReturns;
  RunningContinuation* continuation = nullptr;  // The innermost.
  int64_t pins = 0;                             // The calls of Continuation.pin in it that are not yet undone.

  // The continuation of the virtual thread that is running here, or null.
  RunningContinuation* virtualThreadEntry() const {
    RunningContinuation* entry = continuation;
    while (entry != nullptr && !entry->isVirtualThread) entry = entry->outer;
    return entry;
  }
};

}  // namespace moka
