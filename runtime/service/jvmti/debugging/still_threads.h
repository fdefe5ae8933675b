// Keeps the thread that a JVMTI function is about from running, and finds its frames.
#pragma once

#include <optional>

#include "runtime/code/frame.h"
#include "runtime/exec/debugging/frame_values.h"
#include "runtime/service/jvmti/thread_arguments.h"
#include "runtime/thread/safepoint.h"

namespace moka::jvmti {

// Whether the thread's frames stay as they are without a stop. Unless it is the caller, the list of threads is locked,
// so nobody can resume it.
inline bool isStill(Thread& self, Thread& thread) { return &thread == &self || thread.requests.isSuspended; }

// Calls `read` with the Thread of a live java.lang.Thread, which does not run meanwhile. `read` reaches no safepoint.
template <typename Read>
Outcome<> readThread(Thread& self, Handle javaThread, Read read) {
  return withLiveThread(self, javaThread, [&](Thread& thread) -> Outcome<> {
    if (isStill(self, thread)) return read(thread);
    ThreadListLock lock(self);
    StopThreads stopped(self, lock, {&thread});
    return read(thread);
  });
}

// The same for a function that changes the thread's frames, and may collect.
template <typename Change>
Outcome<> changeThread(Thread& self, Handle javaThread, Change change) {
  ThreadListLock lock(self);
  Thread& thread = *MOKA_TRY(liveThread(self, lock, javaThread));
  std::optional<StopTheWorld> world;
  if (!isStill(self, thread)) world.emplace(self);
  return change(thread);
}

// The same for a function that the specification allows only on the caller or a suspended thread.
template <typename Change>
Outcome<> changeSuspendedThread(Thread& self, Handle javaThread, Change change) {
  ThreadListLock lock(self);
  Thread& thread = *MOKA_TRY(liveThread(self, lock, javaThread));
  return isStill(self, thread) ? change(thread) : JVMTI_ERROR_THREAD_NOT_SUSPENDED;
}

// The bits of JVMTI_THREAD_STATE for a thread that is not running.
jint stateOf(Thread& self, Thread& thread);

// Moves a walk on by `depth` frames.
inline Outcome<> skipFrames(JavaFrames& frames, jint depth) {
  if (depth < 0) return JVMTI_ERROR_ILLEGAL_ARGUMENT;
  for (; depth > 0 && !frames.atEnd(); depth--) frames.next();
  return frames.atEnd() ? JVMTI_ERROR_NO_MORE_FRAMES : Outcome<>();
}

inline Outcome<debugging::FrameValues> valuesOf(Thread& self, const JavaFrames& frame) {
  auto values = debugging::FrameValues::of(self, frame);
  if (!values) return JVMTI_ERROR_OUT_OF_MEMORY;
  return values.value();
}

}  // namespace moka::jvmti
