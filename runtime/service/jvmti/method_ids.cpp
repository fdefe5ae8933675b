#include "runtime/service/jvmti/method_ids.h"

#include <map>
#include <unordered_set>

#include "runtime/library/method_id.h"
#include "runtime/object/class_group.h"
#include "runtime/object/events.h"
#include "runtime/service/jvmti/events.h"

namespace moka::jvmti {
namespace {

bool isObsolete(jmethodID id) { return (reinterpret_cast<uintptr_t>(id) & jni::kObsoleteMethod) != 0; }

jmethodID obsoleteIdOf(const Method& body) {
  return reinterpret_cast<jmethodID>(reinterpret_cast<uintptr_t>(jni::toId(body)) | jni::kObsoleteMethod);
}

// An agent cannot tell when a class is unloaded, so it may pass an id that has become stale. These list the valid ones.
Mutex mutex{LockRank::Linking};
std::map<const Method*, Class*> classesByFirstMethod;
std::unordered_set<const Method*> addedMethods;  // By redefinitions.
std::unordered_set<Method*> obsoleteBodies;

void addClass(Class& klass) {
  if (!klass.methods.empty()) classesByFirstMethod[klass.methods.data()] = &klass;
}

// The caller holds the mutex.
bool isListed(const Method* method) {
  if (addedMethods.contains(method)) return true;
  auto after = classesByFirstMethod.upper_bound(method);
  if (after == classesByFirstMethod.begin()) return false;
  std::span<Method> methods = std::prev(after)->second->methods;
  size_t offset = lowAddress(method) - lowAddress(methods.data());
  return offset < methods.size_bytes() && offset % sizeof(Method) == 0;
}

void forgetUnloading(const WorldStopped& /*world*/, const Unloading& unloading) {
  for (Class* klass : unloading.classes) classesByFirstMethod.erase(klass->methods.data());
  auto isDead = [](const Method* body) { return !body->group().isReached; };
  std::erase_if(addedMethods, isDead);
  std::erase_if(obsoleteBodies, isDead);
}

const Subscription kListen(tableIsBeingFilled, [](FunctionTable& /*table*/) {
  events::classesUnloading.listen(forgetUnloading);
  classIsAdded.listen([](Class& klass) {
    std::lock_guard lock(mutex);
    addClass(klass);
  });
  events::classRedefined.listen([](const WorldStopped& /*world*/, Class& klass) {
    std::lock_guard lock(mutex);
    addedMethods.insert(klass.current->addedMethods.begin(), klass.current->addedMethods.end());
  });
});

}  // namespace

jmethodID idOf(Method& body) {
  if (!body.isObsolete()) return jni::toId(body.identity());
  std::lock_guard lock(mutex);
  obsoleteBodies.insert(&body);
  return obsoleteIdOf(body);
}

bool isValid(jmethodID id) {
  Method* method = jni::methodAt(id);
  std::lock_guard lock(mutex);
  if (isObsolete(id)) return obsoleteBodies.contains(method) && id == obsoleteIdOf(*method);
  // The classes that were loaded before the first agent came are listed now.
  static bool hasEarlyClasses = false;
  if (!std::exchange(hasEarlyClasses, true)) {
    for (NoSafepointScope still; Class * klass : ClassGroup::allClasses(still)) addClass(*klass);
  }
  return isListed(method) && id == jni::toId(*method);
}

Method& bodyOf(jmethodID id) { return isObsolete(id) ? *jni::methodAt(id) : jni::methodAt(id)->current(); }

}  // namespace moka::jvmti
