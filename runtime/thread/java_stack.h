// The part of a Thread that describes its Java frames, and the locks and objects that those frames own.
#pragma once

#include <unordered_map>
#include <vector>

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

struct JavaStack {
  // While the thread is outside Java code: the link to its youngest Java frame, or null if it has none.
  FrameLink* lastFrame = nullptr;
  LockStack lockStack;
  ObjectStack objectStack;
  std::vector<FrameLock> frameLocks;  // Oldest first.
  // The real return address of each compiled frame that will deoptimise when control comes back to it.
  std::unordered_map<const FrameLink*, const uint8_t*> divertedReturns;
};

}  // namespace moka
