// Making and disposing of environments, and the storage that an agent has in each.
#include "runtime/service/jvmti/environment.h"

#include "runtime/service/jvmti/function_table.h"
#include "runtime/service/jvmti/thread_arguments.h"

namespace moka::jvmti {
namespace {

std::atomic<Environment*> firstEnvironment = nullptr;
Mutex listMutex{LockRank::Leaf};  // For those who change the list.

// Replaces the link that leads to `old`, or the last one if that is null.
void relink(Environment* old, Environment* env) {
  std::atomic<Environment*>* link = &firstEnvironment;
  while (*link != old) link = &link->load()->next;
  *link = env;
}

int majorOf(jint version) { return (version & JVMTI_VERSION_MASK_MAJOR) >> JVMTI_VERSION_SHIFT_MAJOR; }
int minorOf(jint version) { return (version & JVMTI_VERSION_MASK_MINOR) >> JVMTI_VERSION_SHIFT_MINOR; }

// The versions are 1.0 to 1.2, and from JDK 9 on the number of a JDK.
bool isImplemented(jint version) {
  int major = majorOf(version);
  return major == 1 ? minorOf(version) <= 2
                    : major >= 9 && major <= majorOf(implementedVersion()) && minorOf(version) == 0;
}

Outcome<> dispose(Environment& env) {
  {
    std::lock_guard lock(listMutex);
    if (env.isDisposed.exchange(true)) return JVMTI_ERROR_INVALID_ENVIRONMENT;
    relink(&env, env.next);
  }
  env.capabilities = 0;
  environmentDisposed.announce(env);
  return {};
}

Outcome<> getVersion(Environment& /*env*/, jint& version) {
  version = implementedVersion();
  return {};
}

Outcome<> getPhase(Environment& env, jvmtiPhase& result) {
  result = env.ownPhase();
  return {};
}

Outcome<> getStorage(Environment& env, void*& data) {
  data = const_cast<void*>(env.storage.load());
  return {};
}

Outcome<> setStorage(Environment& env, const void* data) {
  env.storage = data;
  return {};
}

Outcome<> getThreadStorage(Call call, Handle javaThread, void*& data) {
  return withThreadKey(call.self, javaThread, [&](ThreadKey key, Thread* /*thread*/) -> Outcome<> {
    std::lock_guard lock(call.env.perThreadMutex);
    auto found = call.env.perThread.find(key);
    data = found != call.env.perThread.end() ? const_cast<void*>(found->second.storage) : nullptr;
    return {};
  });
}

Outcome<> setThreadStorage(Call call, Handle javaThread, const void* data) {
  return withThreadKey(call.self, javaThread, [&](ThreadKey key, Thread* /*thread*/) -> Outcome<> {
    std::lock_guard lock(call.env.perThreadMutex);
    call.env.perThread[key].storage = data;
    return {};
  });
}

const Subscription kFunctions(tableIsBeingFilled, [](FunctionTable& table) {
  fill<dispose, kAnyPhase>(table.DisposeEnvironment);
  fill<getVersion, kAnyPhase>(table.GetVersionNumber);
  fill<getPhase, kAnyPhase>(table.GetPhase);
  fill<getStorage, kAnyPhase>(table.GetEnvironmentLocalStorage);
  fill<setStorage, kAnyPhase>(table.SetEnvironmentLocalStorage);
  fill<getThreadStorage, kStartOrLive>(table.GetThreadLocalStorage);
  fill<setThreadStorage, kStartOrLive>(table.SetThreadLocalStorage);
});

}  // namespace

Environment* Environment::first() { return firstEnvironment; }

jint newEnvironment(jint version, void** result) {
  if (!isImplemented(version)) return JNI_EVERSION;
  auto* env = new Environment{&functionTable(), version};
  std::lock_guard lock(listMutex);
  relink(nullptr, env);
  *result = env;
  return JNI_OK;
}

}  // namespace moka::jvmti
