// Walks the Java frames of a thread for a profiler. It takes no lock, allocates nothing and trusts no pointer that it
// has had to guess, so a signal handler may call it wherever the thread was. Where it cannot find the frames, it says
// why.
//
// The methods that it finds stay loaded only until the thread next reaches a safepoint.
#pragma once

#include "runtime/object/method.h"
#include "runtime/thread/thread.h"

namespace moka::sampling {

enum class FrameType : uint8_t { Interpreted, Compiled, Inlined, Native };

// Receives the frames, youngest first.
class FrameSink {
 public:
  // Returns false to end the walk.
  virtual bool add(Method& method, int bci, FrameType type) = 0;

 protected:
  ~FrameSink() = default;
};

enum class WalkOutcome : uint8_t {
  Complete,         // Also if the thread has no Java frames, or the sink has had enough.
  LostInJava,       // The thread was in generated code, between two frames.
  LostOutsideJava,  // It was in other code, whose frames lead to no Java frame.
  Deoptimizing,     // The real return address of a frame could not be read just now.
  Stopping,         // The world is being stopped, so code may be freed at any moment.
};

// Walks the calling thread's stack from a signal handler. `context` is the handler's third argument.
WalkOutcome walkInterrupted(Thread& self, void* context, FrameSink& sink);

// Walks the stack of a thread that is stopped, or of the calling thread from the VM or native code.
WalkOutcome walkFromLastFrame(Thread& thread, FrameSink& sink);

}  // namespace moka::sampling
