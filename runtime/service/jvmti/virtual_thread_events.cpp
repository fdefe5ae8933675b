// Follows virtual threads from carrier to carrier, and reports their start and their end.
#include "runtime/service/jvmti/debugging/suspension.h"
#include "runtime/service/jvmti/events.h"

namespace moka::jvmti {
namespace {

void postStart(Thread& self) {
  post<jvmtiEventThreadStart>(self, kEventVirtualThreadStart, jni::envOf(self), currentThreadOf(self));
}

void postEnd(Thread& self) {
  post<jvmtiEventThreadEnd>(self, kEventVirtualThreadEnd, jni::envOf(self), currentThreadOf(self));
  forgetThread(self, runningKey(self));
  forgetSuspension(runningKey(self));
}

// Suspension comes last, because other threads take a suspended one to be standing still.
void followChange(Thread& self) {
  runningThreadChanged.announce(self);
  followSuspension(self);
}

// An agent without the capability gets the other events of virtual threads all the same, and may pass those threads to
// any function.
const Subscription kListen(tableIsBeingFilled, [](FunctionTable& table) {
  if (!jdk.hasVirtualThreads) return;
  table.offer(Capability::VirtualThreads);
  debugging::events::runningThreadChanged.listen(followChange);
  debugging::events::virtualThreadStarted.listen(postStart);
  debugging::events::virtualThreadEnding.listen(postEnd);
  debugging::followsVirtualThreads = true;
});

}  // namespace
}  // namespace moka::jvmti
