// The events that follow the life of the VM, its threads and its classes, and the phases that go with them.
#include "runtime/library/library.h"
#include "runtime/object/events.h"
#include "runtime/service/jvmti/agents.h"
#include "runtime/service/jvmti/events.h"
#include "runtime/service/jvmti/service_thread.h"

namespace moka::jvmti {
namespace {

template <jvmtiEvent kEvent>
void postThreadEvent(Thread& self) {
  if (threads::isHiddenFromTools(self)) return;
  post<jvmtiEventThreadStart>(self, kEvent, jni::envOf(self), self.threadObject());
}

template <jvmtiEvent kEvent>
void postClassEvent(Thread& self, Class& klass) {
  if (klass.isArray() || klass.isPrimitive()) return;
  post<jvmtiEventClassLoad>(self, kEvent, jni::envOf(self), currentThreadOf(self), &klass);
}

// The world is stopped, so the callback runs as it is, and may call only what the specification allows there.
void postCollectionEvent(jvmtiEvent event) {
  for (Environment* env = Environment::first(); isWanted(event) && env != nullptr; env = env->next) {
    auto callback = reinterpret_cast<jvmtiEventGarbageCollectionStart>(callbackFor(*env, event, nullptr));
    if (callback != nullptr) callback(env->asC());
  }
}

void postDeath(Thread& self) {
  static std::atomic<bool> isDying = false;
  if (isDying.exchange(true)) return;
  postThreadEvent<JVMTI_EVENT_THREAD_END>(self);
  vmIsDying.announce(self);
  post<jvmtiEventVMDeath>(self, JVMTI_EVENT_VM_DEATH, jni::envOf(self));
  phase = JVMTI_PHASE_DEAD;
  unloadAgents(self);
}

void postStartTo(Environment& env, Thread& self) {
  postTo<jvmtiEventVMStart>(env, self, JVMTI_EVENT_VM_START, jni::envOf(self));
}

void startEarlyAgents(Thread& self) {
  for (Environment* env = Environment::first(); env != nullptr; env = env->next) {
    env->hasStartedEarly = env->has(Capability::EarlyVmStart);
    if (env->hasStartedEarly) postStartTo(*env, self);
  }
}

const Subscription kListen(tableIsBeingFilled, [](FunctionTable& table) {
  table.offer(Capability::GarbageCollectionEvents);
  table.offerOnLoad(Capability::EarlyVmStart, Capability::EarlyClassHookEvents);
  library::readyForJni.listen(startEarlyAgents);
  events::threadStarted.listen(postThreadEvent<JVMTI_EVENT_THREAD_START>);
  events::threadEnding.listen([](Thread& self) {
    postThreadEvent<JVMTI_EVENT_THREAD_END>(self);
    hasSentThreadEnd = true;
  });
  events::threadEnded.listen([](Thread& /*self*/) { hasSentThreadEnd = false; });  // It may attach again.
  events::classLoaded.listen([](Thread& self, Class& klass) {
    classIsAdded.announce(klass);
    postClassEvent<JVMTI_EVENT_CLASS_LOAD>(self, klass);
  });
  events::classLinked.listen(postClassEvent<JVMTI_EVENT_CLASS_PREPARE>);
  events::collectionBegins.listen(
      [](const WorldStopped& /*world*/) { postCollectionEvent(JVMTI_EVENT_GARBAGE_COLLECTION_START); });
  events::collectionEnded.listen([](const WorldStopped& /*world*/, const CollectionReport& /*report*/) {
    postCollectionEvent(JVMTI_EVENT_GARBAGE_COLLECTION_FINISH);
  });
  events::dumpRequested.listen(
      [](Thread& self) { post<jvmtiEventDataDumpRequest>(self, JVMTI_EVENT_DATA_DUMP_REQUEST); });
});

// The phase must be right when an agent comes later, so these three listen even without one.
const Subscription kOnModules(events::modulesDefined, [](Thread& self) {
  phase = JVMTI_PHASE_START;
  for (Environment* env = Environment::first(); env != nullptr; env = env->next) {
    if (!env->hasStartedEarly) postStartTo(*env, self);
  }
});

const Subscription kOnStarted(events::started, [](Thread& self) {
  phase = JVMTI_PHASE_LIVE;
  livePhaseBegins.announce();
  post<jvmtiEventVMInit>(self, JVMTI_EVENT_VM_INIT, jni::envOf(self), self.threadObject());
  postThreadEvent<JVMTI_EVENT_THREAD_START>(self);
});

const Subscription kOnExit(events::exiting, postDeath);

}  // namespace
}  // namespace moka::jvmti
