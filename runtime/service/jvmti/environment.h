// A jvmtiEnv: one agent's connection to the VM, with its own capabilities, callbacks and storage.
#pragma once

#include <jvmti.h>

#include <atomic>
#include <unordered_map>

#include "runtime/base/event.h"
#include "runtime/base/mutex.h"
#include "runtime/service/jvmti/capabilities.h"
#include "runtime/service/jvmti/newer_versions.h"
#include "runtime/thread/thread.h"

namespace moka::jvmti {

// The result of a JVMTI function: a value, or else the error code that the agent gets.
template <typename T = void>
using Outcome = Result<T, jvmtiError>;

// How far the VM is in its life, which decides what an agent may call.
inline std::atomic<jvmtiPhase> phase = JVMTI_PHASE_ONLOAD;

// A set of events, with one bit for each.
using EventSet = uint64_t;
inline constexpr int kEventCount = kLastEvent - JVMTI_MIN_EVENT_TYPE_VAL + 1;
constexpr int indexOf(jvmtiEvent event) { return event - JVMTI_MIN_EVENT_TYPE_VAL; }
constexpr EventSet bitOf(jvmtiEvent event) { return EventSet{1} << indexOf(event); }

// Names a platform thread or a virtual one: see thread_arguments.h.
enum class ThreadKey : uint64_t {};

// An environment is never freed, so any thread may walk the list of them without a lock.
struct Environment {
  const jvmtiInterface_1_* functions;  // It comes first, because that is all a jvmtiEnv is in C.
  jint version;
  std::atomic<Environment*> next = nullptr;
  std::atomic<bool> isDisposed = false;
  std::atomic<Capabilities> capabilities = 0;
  std::atomic<const void*> storage = nullptr;

  std::atomic<void*> callbacks[kEventCount] = {};
  std::atomic<EventSet> enabledForAllThreads = 0;
  std::atomic<EventSet> enabledForSomeThread = 0;
  std::atomic<bool> hasEnabledClassHook = false;
  std::atomic<bool> isRetransformer = false;  // Its class file hook runs last, and again at each retransformation.
  std::atomic<bool> hasStartedEarly = false;  // It has had its VMStart before the module system was ready.

  // What the agent has set for one thread. An entry is removed when its thread ends.
  struct PerThread {
    EventSet enabled = 0;
    const void* storage = nullptr;
  };
  std::unordered_map<ThreadKey, PerThread> perThread{};
  int32_t threadsByEvent[kEventCount] = {};  // How many of those entries have each event enabled.
  Mutex perThreadMutex{LockRank::Leaf};

  bool has(Capability capability) const { return (capabilities & bitOf(capability)) == bitOf(capability); }
  jvmtiPhase ownPhase() const {
    jvmtiPhase ofVm = phase;
    return ofVm == JVMTI_PHASE_PRIMORDIAL && hasStartedEarly ? JVMTI_PHASE_START : ofVm;
  }
  jvmtiEnv* asC() { return reinterpret_cast<jvmtiEnv*>(this); }

  // The oldest one, or null. The others follow through `next`. One may be disposed of while the walk is at it.
  static Environment* first();
};

// An agent has added capabilities. The VM may not have started yet.
inline constinit Event<> capabilitiesAcquired;

// An agent has disposed of its environment, so whatever was kept for it must go. The VM may not have started yet.
inline constinit Event<Environment&> environmentDisposed;

// Makes an environment for JavaVM::GetEnv. Returns JNI_EVERSION unless `version` is one of JVMTI's that we implement.
jint newEnvironment(jint version, void** result);

inline bool isJvmtiVersion(jint version) {
  return (version & JVMTI_VERSION_MASK_INTERFACE_TYPE) == JVMTI_VERSION_INTERFACE_JVMTI;
}

}  // namespace moka::jvmti
