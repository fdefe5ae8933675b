// Sends events to the agents that have enabled them.
//
//   post<jvmtiEventClassPrepare>(self, JVMTI_EVENT_CLASS_PREPARE, jni::envOf(self), currentThreadOf(self), &klass);
#pragma once

#include "runtime/service/jvmti/function_table.h"
#include "runtime/service/jvmti/thread_arguments.h"

namespace moka::jvmti {

// The events that some agent has a callback for, and has enabled for at least one thread.
inline std::atomic<EventSet> wantedEvents = 0;

inline bool isWanted(jvmtiEvent event) { return (wantedEvents.load(std::memory_order_relaxed) & bitOf(event)) != 0; }

// The events that some agent wants from whichever thread this one runs. It is the caller, or cannot run.
EventSet eventsWantedFrom(Thread& thread);

// The agent's callback for the event, or null unless it wants that event now. Pass no thread for an event that belongs
// to none.
void* callbackFor(Environment& env, jvmtiEvent event, Thread* thread);

// The answer of eventsWantedFrom() may have changed, for the given thread, or for all if that is null. The calling
// thread is Running, unless the VM has not started. If the given thread is another, the list of threads is locked.
inline constinit Event<Thread*> wantedEventsChanged;

// The agent is about to disable ObjectFree or to replace its callbacks, and must first hear of the objects that have
// died.
inline constinit Event<Environment&> objectFreeMayEnd;

// The calling thread has mounted a virtual thread or has unmounted one, which may change that answer too.
inline constinit Event<Thread&> runningThreadChanged;

// Drops what agents have set for a thread that ends. `thread` is the one that has run it.
void forgetThread(Thread& thread, ThreadKey key);

// These two come before any agent hears of the same thing, so that the VM is ready for whatever a callback does.
inline constinit Event<> livePhaseBegins;
inline constinit Event<Class&> classIsAdded;

// Whether the calling thread has sent its ThreadEnd event, after which it sends no other.
inline constinit thread_local bool hasSentThreadEnd = false;

// An agent has called GenerateEvents(), and wants to hear of what has happened before. The thread is Running.
inline constinit Event<Call, jvmtiEvent> replayRequested;

// While it lives, the thread has a fresh frame of local references and no pending exception, as a callback expects.
class CallbackFrame {
 public:
  explicit CallbackFrame(Thread& self) : exception_(self), frame_(self.jni, self.handles.top) {}

 private:
  KeepPendingException exception_;
  LocalFrameScope frame_;
};

// A Handle or a Class* becomes a local reference, and a Method* or a Field* an id. Anything else is passed as it is.
template <typename C, typename T>
C toCallbackArgument(Thread& self, T value) {
  if constexpr (jni::kIsObject<T>) {
    return localReference<C>(self, value);
  } else if constexpr (std::is_same_v<T, Method*>) {
    return value != nullptr ? idOf(*value) : nullptr;
  } else if constexpr (std::is_same_v<T, Field*>) {
    return reinterpret_cast<C>(value);
  } else {
    return value;
  }
}

// Runs a callback as native code. Objects may move meanwhile.
template <typename... Parameters, typename... Args>
void runCallback(Thread& self, Environment& env, void (*callback)(jvmtiEnv*, Parameters...), Args... args) {
  CallbackFrame frame(self);
  std::tuple<jvmtiEnv*, Parameters...> converted{env.asC(), toCallbackArgument<Parameters>(self, args)...};
  SafeScope safe(self);
  std::apply(callback, converted);
}

// Sends an event to one agent, if it wants it from this thread. `Callback` is the type that jvmti.h gives the callback,
// and the arguments are those after its jvmtiEnv. The thread is Running.
template <typename Callback, typename... Args>
void postTo(Environment& env, Thread& self, jvmtiEvent event, Args... args) {
  if (void* callback = callbackFor(env, event, &self))
    runCallback(self, env, reinterpret_cast<Callback>(callback), args...);
}

// The same for every agent.
template <typename Callback, typename... Args>
void post(Thread& self, jvmtiEvent event, Args... args) {
  if (!isWanted(event)) return;
  for (Environment* env = Environment::first(); env != nullptr; env = env->next)
    postTo<Callback>(*env, self, event, args...);
}

}  // namespace moka::jvmti
