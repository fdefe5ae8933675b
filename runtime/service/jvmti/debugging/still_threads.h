// Keeps the thread that a JVMTI function is about from running, and finds its frames.
#pragma once

#include <functional>
#include <optional>

#include "runtime/code/frame.h"
#include "runtime/exec/debugging/frame_values.h"
#include "runtime/service/jvmti/thread_arguments.h"
#include "runtime/thread/safepoint.h"

namespace moka::jvmti {

// Whether the thread's frames stay as they are without a stop. Unless it is the caller, the list of threads is locked,
// so nobody can resume it.
inline bool isStill(Thread& self, Thread& thread) { return &thread == &self || thread.requests.isSuspended; }

// A live thread of either kind, while it does not run.
struct Subject {
  Handle javaThread;
  Thread* thread;  // Whose stack the frames are on. Null for a virtual thread whose frames are on none.
  JavaFrames frames;
  bool isBorrowed = false;  // It is not mounted, and its frames are on the caller's stack only for this call.

  bool isVirtual() const { return isVirtualThread(javaThread); }
  bool isCarrying() const { return !isVirtual() && thread->stack.virtualThreadEntry() != nullptr; }
  ThreadKey key() const { return isVirtual() ? virtualKey(javaThread.get()) : platformKey(*thread); }
};

using SubjectFunction = std::function<Outcome<>(const Subject&)>;

// Calls `read` with the thread that a function's argument means. `read` reaches no safepoint.
Outcome<> readThread(Thread& self, Handle argument, const SubjectFunction& read);
// The same for a function that changes the thread's frames, and may collect.
Outcome<> changeThread(Thread& self, Handle argument, const SubjectFunction& change);
// The same for a function that the specification allows only on the caller or a suspended thread.
Outcome<> changeSuspendedThread(Thread& self, Handle argument, const SubjectFunction& change);

// These two are for a caller that has stopped the thread itself.
Subject platformSubject(Thread& thread);
Outcome<> readStillVirtual(Handle javaThread, const SubjectFunction& read);

// The bits of JVMTI_THREAD_STATE.
jint stateOf(Thread& self, const Subject& subject);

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
