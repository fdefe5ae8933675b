// jdk.internal.vm.Continuation.
#include "runtime/exec/continuation.h"

#include "runtime/library/bindings.h"
#include "runtime/library/support.h"

namespace moka::library {
namespace {

void pin(Thread& self) { self.stack.pins++; }

Result<void> unpin(Thread& self) {
  if (self.stack.pins > 0) {
    self.stack.pins--;
  } else if (self.stack.continuation != nullptr) {
    return raise(self, Error::IllegalState, "Not pinned");
  }
  return {};
}

}  // namespace

void bindContinuation() {
  constexpr std::string_view kContinuation = "jdk/internal/vm/Continuation";
  bindNative<continuation::enter>(kContinuation, "enterSpecial");
  bindNative<continuation::yield>(kContinuation, "doYield");
  bindNative<continuation::findPin>(kContinuation, "isPinned0");
  bindNative<pin>(kContinuation, "pin");
  bindNative<unpin>(kContinuation, "unpin");
}

MOKA_C_EXPORT jboolean JVM_IsContinuationsSupported() { return JNI_TRUE; }
// Does nothing, because all the class's native methods are bound.
MOKA_C_EXPORT void JVM_RegisterContinuationMethods(JNIEnv*, jclass) {}

}  // namespace moka::library
