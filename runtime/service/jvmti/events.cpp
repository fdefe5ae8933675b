// Keeps track of which events each agent wants.
#include "runtime/service/jvmti/events.h"

#include <algorithm>
#include <optional>

#include "runtime/object/events.h"

namespace moka::jvmti {
namespace {

struct EventRule {
  jvmtiEvent event;
  Capability needs;
  bool isPerThread;  // Whether an agent may enable it for a single thread.
  int phases = kLive;
};

using enum Capability;
constexpr int kEarly = kStartOrLive;
constexpr EventRule kRules[] = {
    {JVMTI_EVENT_VM_INIT, None, false},
    {JVMTI_EVENT_VM_DEATH, None, false},
    {JVMTI_EVENT_THREAD_START, None, false, kEarly},
    {JVMTI_EVENT_THREAD_END, None, true, kEarly},
    {JVMTI_EVENT_CLASS_FILE_LOAD_HOOK, None, true, kEarly},
    {JVMTI_EVENT_CLASS_LOAD, None, true, kEarly},
    {JVMTI_EVENT_CLASS_PREPARE, None, true, kEarly},
    {JVMTI_EVENT_VM_START, None, false, kEarly},
    {JVMTI_EVENT_EXCEPTION, ExceptionEvents, true},
    {JVMTI_EVENT_EXCEPTION_CATCH, ExceptionEvents, true},
    {JVMTI_EVENT_SINGLE_STEP, SingleStepEvents, true},
    {JVMTI_EVENT_FRAME_POP, FramePopEvents, true},
    {JVMTI_EVENT_BREAKPOINT, BreakpointEvents, true},
    {JVMTI_EVENT_FIELD_ACCESS, FieldAccessEvents, true},
    {JVMTI_EVENT_FIELD_MODIFICATION, FieldModificationEvents, true},
    {JVMTI_EVENT_METHOD_ENTRY, MethodEntryEvents, true},
    {JVMTI_EVENT_METHOD_EXIT, MethodExitEvents, true},
    {JVMTI_EVENT_NATIVE_METHOD_BIND, NativeMethodBindEvents, true, kEarly},
    {JVMTI_EVENT_COMPILED_METHOD_LOAD, CompiledMethodLoadEvents, false, kEarly},
    {JVMTI_EVENT_COMPILED_METHOD_UNLOAD, CompiledMethodLoadEvents, false, kEarly},
    {JVMTI_EVENT_DYNAMIC_CODE_GENERATED, None, false, kEarly},
    {JVMTI_EVENT_DATA_DUMP_REQUEST, None, false},
    {JVMTI_EVENT_MONITOR_WAIT, MonitorEvents, true},
    {JVMTI_EVENT_MONITOR_WAITED, MonitorEvents, true},
    {JVMTI_EVENT_MONITOR_CONTENDED_ENTER, MonitorEvents, true},
    {JVMTI_EVENT_MONITOR_CONTENDED_ENTERED, MonitorEvents, true},
    {JVMTI_EVENT_RESOURCE_EXHAUSTED, None, true},
    {JVMTI_EVENT_GARBAGE_COLLECTION_START, GarbageCollectionEvents, true},
    {JVMTI_EVENT_GARBAGE_COLLECTION_FINISH, GarbageCollectionEvents, true},
    {JVMTI_EVENT_OBJECT_FREE, ObjectFreeEvents, true},
    {JVMTI_EVENT_VM_OBJECT_ALLOC, VmObjectAllocEvents, true},
    {JVMTI_EVENT_SAMPLED_OBJECT_ALLOC, SampledObjectAllocEvents, true},
    {kEventVirtualThreadStart, VirtualThreads, false, kEarly},
    {kEventVirtualThreadEnd, VirtualThreads, true, kEarly},
};

// Null for a number that names no event.
const EventRule* ruleOf(jvmtiEvent event) {
  const EventRule* rule = std::ranges::find(kRules, event, &EventRule::event);
  return rule != std::end(kRules) && (rule->needs != VirtualThreads || jdk.hasVirtualThreads) ? rule : nullptr;
}

EventSet eventsWithCallbacks(const Environment& env) {
  EventSet events = 0;
  for (int index = 0; index < kEventCount; index++) events |= EventSet{env.callbacks[index] != nullptr} << index;
  return env.isDisposed ? 0 : events;
}

EventSet enabledFor(Environment& env, Thread& thread) {
  if (env.enabledForSomeThread == 0) return env.enabledForAllThreads;
  ThreadKey key = runningKey(thread);
  std::lock_guard lock(env.perThreadMutex);
  auto found = env.perThread.find(key);
  return env.enabledForAllThreads | (found != env.perThread.end() ? found->second.enabled : 0);
}

// Agents know only the threads that have a java.lang.Thread, and a compiler's work must not show.
bool maySendEvents(const Thread& thread) {
  return thread.javaThread != nullptr && !thread.isQuiet && !hasSentThreadEnd;
}

// The one event that can come in the primordial phase, even before the main thread has its java.lang.Thread.
bool isEarlyClassHook(const Environment& env, jvmtiEvent event) {
  return event == JVMTI_EVENT_CLASS_FILE_LOAD_HOOK && env.ownPhase() == JVMTI_PHASE_PRIMORDIAL &&
         env.has(EarlyClassHookEvents) && env.has(AllClassHookEvents);
}

// Sets the events of one thread's entry. The caller holds the environment's perThreadMutex.
void setEnabled(Environment& env, Environment::PerThread& entry, EventSet events) {
  EventSet forSomeThread = 0;
  for (int index = 0; index < kEventCount; index++) {
    env.threadsByEvent[index] += static_cast<int>(events >> index & 1) - static_cast<int>(entry.enabled >> index & 1);
    forSomeThread |= EventSet{env.threadsByEvent[index] != 0} << index;
  }
  entry.enabled = events;
  env.enabledForSomeThread = forSomeThread;
}

// Brings wantedEvents up to date after a change for one thread, or for all if that is null.
void noteChange(Thread* thread) {
  {
    static Mutex mutex{LockRank::Tables};
    std::lock_guard lock(mutex);
    EventSet wanted = 0;
    for (Environment* env = Environment::first(); env != nullptr; env = env->next) {
      wanted |= (env->enabledForAllThreads | env->enabledForSomeThread) & eventsWithCallbacks(*env);
    }
    wantedEvents = wanted;
  }
  std::optional<RunningScope> running;
  if (Thread* self = Thread::current()) running.emplace(*self);
  wantedEventsChanged.announce(thread);
}

Outcome<> setCallbacks(Environment& env, const jvmtiEventCallbacks* callbacks, jint bytes) {
  if (bytes < 0) return JVMTI_ERROR_ILLEGAL_ARGUMENT;
  // The structure is an array of them by event, and an old agent's is shorter.
  const auto* given = reinterpret_cast<void* const*>(callbacks);
  int count = callbacks != nullptr ? bytes / static_cast<int>(sizeof(void*)) : 0;
  objectFreeMayEnd.announce(env);
  for (int index = 0; index < kEventCount; index++) env.callbacks[index] = index < count ? given[index] : nullptr;
  noteChange(nullptr);
  return {};
}

Outcome<> setModeOfThread(Environment& env, jthread javaThread, EventSet event, bool enables) {
  Thread* self = Thread::current();
  if (self == nullptr) return JVMTI_ERROR_UNATTACHED_THREAD;
  RunningScope running(*self);
  HandleScope scope(*self);
  return withThreadKey(*self, jni::handleOf(javaThread), [&](ThreadKey key, Thread* thread) -> Outcome<> {
    {
      std::lock_guard lock(env.perThreadMutex);
      Environment::PerThread& entry = env.perThread[key];
      setEnabled(env, entry, enables ? entry.enabled | event : entry.enabled & ~event);
    }
    noteChange(thread);
    return {};
  });
}

Outcome<> setMode(Environment& env, jvmtiEventMode mode, jvmtiEvent event, jthread javaThread) {
  const EventRule* rule = ruleOf(event);
  bool enables = mode == JVMTI_ENABLE;
  if (rule == nullptr) return JVMTI_ERROR_INVALID_EVENT_TYPE;
  if (!enables && mode != JVMTI_DISABLE) return JVMTI_ERROR_ILLEGAL_ARGUMENT;
  if (enables && !env.has(rule->needs)) return JVMTI_ERROR_MUST_POSSESS_CAPABILITY;
  if (enables && event == JVMTI_EVENT_CLASS_FILE_LOAD_HOOK) env.hasEnabledClassHook = true;
  if (!enables && event == JVMTI_EVENT_OBJECT_FREE) objectFreeMayEnd.announce(env);
  if (javaThread != nullptr) {
    return rule->isPerThread ? setModeOfThread(env, javaThread, bitOf(event), enables) : JVMTI_ERROR_ILLEGAL_ARGUMENT;
  }
  if (enables) {
    env.enabledForAllThreads |= bitOf(event);
  } else {
    env.enabledForAllThreads &= ~bitOf(event);
  }
  noteChange(nullptr);
  return {};
}

// The entry is variadic, but only to leave room for later versions.
jvmtiError setEventNotificationMode(jvmtiEnv* env, jvmtiEventMode mode, jvmtiEvent event, jthread thread, ...) {
  return Adapter<setMode, kOnLoadOrLive, None>::call(env, mode, event, thread);
}

Outcome<> generateEvents(Call call, jvmtiEvent event) {
  if (event != JVMTI_EVENT_COMPILED_METHOD_LOAD && event != JVMTI_EVENT_DYNAMIC_CODE_GENERATED) {
    return JVMTI_ERROR_ILLEGAL_ARGUMENT;
  }
  if (!call.env.has(ruleOf(event)->needs)) return JVMTI_ERROR_MUST_POSSESS_CAPABILITY;
  replayRequested.announce(call, event);
  return {};
}

const Subscription kFunctions(tableIsBeingFilled, [](FunctionTable& table) {
  table.SetEventNotificationMode = setEventNotificationMode;
  fill<setCallbacks, kOnLoadOrLive>(table.SetEventCallbacks);
  fill<generateEvents>(table.GenerateEvents);
  events::threadEnded.listen([](Thread& thread) { forgetThread(thread, platformKey(thread)); });
  environmentDisposed.listen([](Environment& /*env*/) { noteChange(nullptr); });
});

}  // namespace

void forgetThread(Thread& thread, ThreadKey key) {
  bool hadEvents = false;
  for (Environment* env = Environment::first(); env != nullptr; env = env->next) {
    std::lock_guard lock(env->perThreadMutex);
    if (auto entry = env->perThread.extract(key); entry && entry.mapped().enabled != 0) {
      setEnabled(*env, entry.mapped(), 0);
      hadEvents = true;
    }
  }
  if (hadEvents) noteChange(&thread);
}

EventSet eventsWantedFrom(Thread& thread) {
  EventSet wanted = 0;
  for (Environment* env = Environment::first(); env != nullptr; env = env->next) {
    wanted |= enabledFor(*env, thread) & eventsWithCallbacks(*env);
  }
  return wanted;
}

void* callbackFor(Environment& env, jvmtiEvent event, Thread* thread) {
  void* callback = env.callbacks[indexOf(event)];
  if (callback == nullptr || env.isDisposed) return nullptr;
  if (!isEarlyClassHook(env, event)) {
    if ((setOf(env.ownPhase()) & ruleOf(event)->phases) == 0) return nullptr;
    if (thread != nullptr && !maySendEvents(*thread)) return nullptr;
  }
  EventSet enabled = thread != nullptr ? enabledFor(env, *thread) : env.enabledForAllThreads.load();
  return (enabled & bitOf(event)) != 0 ? callback : nullptr;
}

}  // namespace moka::jvmti
