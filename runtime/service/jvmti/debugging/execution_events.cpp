// The events of running code: steps, calls, returns and exceptions. It gives each thread the interests that match the
// events which agents want from it, and passes on what the thread then reports.
#include <algorithm>
#include <array>

#include "runtime/exec/debugging/events.h"
#include "runtime/exec/debugging/interests.h"
#include "runtime/link/backtrace_capture.h"
#include "runtime/object/events.h"
#include "runtime/service/jvmti/debugging/still_threads.h"
#include "runtime/service/jvmti/debugging/values.h"
#include "runtime/service/jvmti/events.h"

namespace moka::jvmti {
namespace {

constexpr std::pair<jvmtiEvent, uint8_t> kInterestOfEvent[] = {
    {JVMTI_EVENT_SINGLE_STEP, DebugState::kSteps},       {JVMTI_EVENT_METHOD_ENTRY, DebugState::kEntries},
    {JVMTI_EVENT_METHOD_EXIT, DebugState::kExits},       {JVMTI_EVENT_EXCEPTION, DebugState::kThrows},
    {JVMTI_EVENT_EXCEPTION_CATCH, DebugState::kCatches},
};

uint8_t interestsFor(Thread& thread) {
  EventSet wanted = thread.javaThread != nullptr ? eventsWantedFrom(thread) : 0;
  uint8_t interests = 0;
  for (auto [event, interest] : kInterestOfEvent) {
    if ((wanted & bitOf(event)) != 0) interests |= interest;
  }
  return interests;
}

// Brings the interests of one thread up to date, or those of all if it is null.
void updateInterests(Thread* subject) {
  Thread* self = Thread::current();
  if (self == nullptr || phase != JVMTI_PHASE_LIVE) return;
  ThreadListLock lock(*self);
  std::optional<StopTheWorld> world;
  // Which thread a carrier runs can be told only while it is stopped.
  if (jdk.hasVirtualThreads && (subject == nullptr || !isStill(*self, *subject))) world.emplace(*self);
  for (Thread* thread : subject != nullptr ? std::vector{subject} : ThreadList::instance().threads) {
    uint8_t interests = interestsFor(*thread);
    if (interests == debugging::chosenInterestsOf(*thread)) continue;
    if (!world && !isStill(*self, *thread)) world.emplace(*self);
    debugging::setChosenInterests(*self, *thread, interests);
  }
}

// Takes on the interests of the thread that this one has begun to run.
void switchInterests(Thread& self) {
  if (phase != JVMTI_PHASE_LIVE) return;
  uint8_t interests = interestsFor(self);
  if (interests == 0 && debugging::chosenInterestsOf(self) == 0) return;
  // The new frames may be compiled even if the old ones were interpreted, so start from none.
  debugging::setChosenInterests(self, self, 0);
  debugging::setChosenInterests(self, self, interests);
}

// Posts an event whose first details are the thread, and the method and location of its top frame.
template <typename Callback, jvmtiEvent kEvent, typename... Details>
void postWithLocation(Thread& self, Details... details) {
  JavaFrames top(self);
  post<Callback>(self, kEvent, jni::envOf(self), currentThreadOf(self), top.method(), top.bci(), details...);
}

// A method that switches continuations does not return as it was entered, so it gets neither event.
void postEntry(Thread& self) {
  if (switchesContinuation(*JavaFrames(self).method())) return;
  post<jvmtiEventMethodEntry>(self, JVMTI_EVENT_METHOD_ENTRY, jni::envOf(self), currentThreadOf(self),
                              JavaFrames(self).method());
}

void postExit(Thread& self, Value result, bool isByException) {
  if (switchesContinuation(*JavaFrames(self).method())) return;
  CallbackFrame resultReference(self);
  post<jvmtiEventMethodExit>(self, JVMTI_EVENT_METHOD_EXIT, jni::envOf(self), currentThreadOf(self),
                             JavaFrames(self).method(), isByException, toJvalue(self, result));
}

void postFramePop(Thread& self, void* watcher, bool isByException) {
  postTo<jvmtiEventFramePop>(*static_cast<Environment*>(watcher), self, JVMTI_EVENT_FRAME_POP, jni::envOf(self),
                             currentThreadOf(self), JavaFrames(self).method(), isByException);
}

void postException(Thread& self, Handle exception, debugging::Catcher catcher) {
  postWithLocation<jvmtiEventException, JVMTI_EVENT_EXCEPTION>(self, exception, catcher.method, catcher.bci);
}

// Only an agent that is loaded at start-up can be the first to have this capability.
void provideForCapabilities() {
  if (phase == JVMTI_PHASE_ONLOAD) debugging::mayReportExceptions = wasEverAcquired(Capability::ExceptionEvents);
}

bool mayHaveInterests() {
  using enum Capability;
  return std::ranges::any_of(std::array{SingleStepEvents, MethodEntryEvents, MethodExitEvents, ExceptionEvents},
                             wasEverAcquired);
}

const Subscription kListen(tableIsBeingFilled, [](FunctionTable& table) {
  using enum Capability;
  table.offerOnLoad(SingleStepEvents, MethodEntryEvents, MethodExitEvents, ExceptionEvents);
  capabilitiesAcquired.listen(provideForCapabilities);
  auto update = [](Thread* thread) {
    if (mayHaveInterests()) updateInterests(thread);
  };
  wantedEventsChanged.listen(update);
  runningThreadChanged.listen([](Thread& self) {
    if (mayHaveInterests()) switchInterests(self);
  });
  livePhaseBegins.listen([update] { update(nullptr); });
  events::threadStarted.listen([update](Thread& self) { update(&self); });

  // Steps, watches and requests end without a stop of the world, so the next collection notices that for them.
  events::collectionBegins.listen(debugging::stopWatchingIfIdle);

  namespace reports = debugging::events;
  reports::stepped.listen(postWithLocation<jvmtiEventSingleStep, JVMTI_EVENT_SINGLE_STEP>);
  reports::breakpointReached.listen(postWithLocation<jvmtiEventBreakpoint, JVMTI_EVENT_BREAKPOINT>);
  reports::exceptionCaught.listen(postWithLocation<jvmtiEventExceptionCatch, JVMTI_EVENT_EXCEPTION_CATCH, Handle>);
  reports::exceptionThrown.listen(postException);
  reports::methodEntered.listen(postEntry);
  reports::methodEnding.listen(postExit);
  reports::watchedFrameEnding.listen(postFramePop);
});

}  // namespace
}  // namespace moka::jvmti
