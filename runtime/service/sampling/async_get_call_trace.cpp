// AsyncGetCallTrace, which native profilers call from their signal handlers. No header declares it, so its types and
// codes here are those that profilers declare for themselves.
#include <jni.h>

#include "runtime/library/method_id.h"
#include "runtime/service/sampling/stack_walk.h"

namespace moka::sampling {

struct CallFrame {
  jint bci;
  jmethodID method;
};

struct CallTrace {
  JNIEnv* env;
  jint frameCount;  // Or a code for why there are none.
  CallFrame* frames;
};

namespace {

constexpr jint kNativeBci = -3;
constexpr jint kUnknownOutsideJava = -3, kUnknownInJava = -5, kThreadHasEnded = -8, kDeoptimizing = -9,
               kSafepoint = -10;

class TraceFiller final : public FrameSink {
 public:
  TraceFiller(CallTrace& trace, jint capacity) : trace_(trace), capacity_(capacity) {}

  bool add(Method& method, int bci, FrameType type) override {
    if (trace_.frameCount >= capacity_) return false;
    jmethodID id = jni::toId(method.identity());
    trace_.frames[trace_.frameCount++] = {type == FrameType::Native ? kNativeBci : bci, id};
    return true;
  }

 private:
  CallTrace& trace_;
  jint capacity_;
};

}  // namespace

extern "C" JNIEXPORT void AsyncGetCallTrace(CallTrace* trace, jint depth, void* context) {
  Thread* self = Thread::current();
  trace->frameCount = self != nullptr && self->os.realStackLimit != 0 ? 0 : kThreadHasEnded;
  if (trace->frameCount != 0) return;
  TraceFiller filler(*trace, depth);
  switch (context != nullptr ? walkInterrupted(*self, context, filler) : walkFromLastFrame(*self, filler)) {
    case WalkOutcome::Complete: break;
    case WalkOutcome::LostInJava: trace->frameCount = kUnknownInJava; break;
    case WalkOutcome::LostOutsideJava: trace->frameCount = kUnknownOutsideJava; break;
    case WalkOutcome::Deoptimizing: trace->frameCount = kDeoptimizing; break;
    case WalkOutcome::Stopping: trace->frameCount = kSafepoint; break;
  }
}

}  // namespace moka::sampling
