// How agents take part in binding native methods: the NativeMethodBind event, and prefixes.
//
// To wrap a native method `foo`, an agent renames it to `prefix_foo`, and adds a `foo` with code that calls that. The
// library still has the function for `foo`, so the prefixes must be taken off again to find it.
#include <algorithm>

#include "runtime/library/jni/jni_support.h"
#include "runtime/service/jvmti/events.h"

namespace moka::jvmti {
namespace {

Mutex mutex{LockRank::Leaf};
std::unordered_map<Environment*, std::vector<std::string>> prefixesByAgent;

void store(Environment& env, std::vector<std::string> prefixes) {
  std::lock_guard lock(mutex);
  prefixesByAgent[&env] = std::move(prefixes);
}

// In the order in which the agents apply them.
void listPrefixes(std::vector<std::string>& all) {
  std::lock_guard lock(mutex);
  for (Environment* env = Environment::first(); env != nullptr; env = env->next) {
    if (!env->isDisposed) std::ranges::copy(prefixesByAgent[env], std::back_inserter(all));
  }
}

Outcome<> setPrefix(Environment& env, const char* prefix) {
  store(env, prefix != nullptr ? std::vector<std::string>{prefix} : std::vector<std::string>());
  return {};
}

Outcome<> setPrefixes(Environment& env, jint count, char*& first) {
  if (count < 0) return JVMTI_ERROR_ILLEGAL_ARGUMENT;
  std::span<char*> given(&first, count);
  if (std::ranges::count(given, nullptr) != 0) return JVMTI_ERROR_NULL_POINTER;
  store(env, {given.begin(), given.end()});
  return {};
}

void postBinding(Thread& self, Method& method, void*& function) {
  for (Environment* env = Environment::first(); env != nullptr; env = env->next) {
    postTo<jvmtiEventNativeMethodBind>(*env, self, JVMTI_EVENT_NATIVE_METHOD_BIND, jni::envOf(self),
                                       currentThreadOf(self), &method, function, &function);
  }
}

const Subscription kFunctions(tableIsBeingFilled, [](FunctionTable& table) {
  table.offer(Capability::SetNativeMethodPrefix, Capability::NativeMethodBindEvents);
  fill<setPrefix, kAnyPhase, Capability::SetNativeMethodPrefix>(table.SetNativeMethodPrefix);
  fill<setPrefixes, kAnyPhase, Capability::SetNativeMethodPrefix>(table.SetNativeMethodPrefixes);
  jni::nativePrefixesWanted.listen(listPrefixes);
  jni::nativeMethodIsBeingBound.listen(postBinding);
});

}  // namespace
}  // namespace moka::jvmti
