// The part of a Thread that native code sees as its JNIEnv.
#pragma once

#include <cstdint>
#include <utility>
#include <vector>

namespace moka {

class Thread;
struct Object;

// A frame of JNI's local references, which are ordinary handles. Each call of native code has one, and PushLocalFrame
// adds more.
struct LocalFrame {
  Object** start = nullptr;    // The top of the thread's handles when it began. Null in a thread's first frame.
  uint32_t coveredFrames = 0;  // How many of JniEnvironment::coveredFrames are in use.
  bool wasPushed = false;      // By PushLocalFrame.
};

struct JniEnvironment {
  const void* functions = nullptr;  // The table of JNI functions. It comes first, because that is all a JNIEnv is in C.
  Thread* thread = nullptr;
  LocalFrame localFrame;
  std::vector<LocalFrame> coveredFrames;  // Those that PopLocalFrame returns to.
  int criticalRegions = 0;                // How many Get...Critical calls have not been released.
};

// Gives a call of native code its frame, and at the end also drops any that it has pushed and left.
class LocalFrameScope {
 public:
  LocalFrameScope(JniEnvironment& env, Object** start)
      : env_(env), outer_(std::exchange(env.localFrame, {start, env.localFrame.coveredFrames})) {}
  ~LocalFrameScope() { env_.localFrame = outer_; }
  LocalFrameScope(const LocalFrameScope&) = delete;
  LocalFrameScope& operator=(const LocalFrameScope&) = delete;

 private:
  JniEnvironment& env_;
  LocalFrame outer_;
};

}  // namespace moka
