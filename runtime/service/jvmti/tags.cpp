// Tags, the ObjectFree event, and the other functions that take a single object.
#include "runtime/service/jvmti/tags.h"

#include <unordered_set>

#include "runtime/object/events.h"
#include "runtime/object/roots.h"
#include "runtime/service/jvmti/events.h"
#include "runtime/service/jvmti/service_thread.h"
#include "runtime/thread/identity_hash.h"

namespace moka::jvmti {
namespace {

Mutex tablesMutex{LockRank::Leaf};
std::unordered_map<Environment*, TagTable> tables;
std::atomic<bool> isSweepDue = false;

uint32_t hashBitsOf(Object* object) { return object->mark.load() >> mark::kHashShift; }

// Finds the tagged objects that have died, and tells their agents.
void sweep(Thread& self) {
  isSweepDue = false;
  for (Environment* env = Environment::first(); env != nullptr; env = env->next) {
    for (jlong tag : TagTable::of(*env).takeDead())
      postTo<jvmtiEventObjectFree>(*env, self, JVMTI_EVENT_OBJECT_FREE, tag);
  }
}

// A callback may use JNI, so the sweep waits until the world runs again.
void askForSweep(const WorldStopped& /*world*/, const CollectionReport& /*report*/) {
  if (!isSweepDue.exchange(true)) runOnServiceThread(sweep);
}

Outcome<> getTag(Call call, Existing object, jlong& tag) {
  tag = TagTable::of(call.env).get(object.get());
  return {};
}

Outcome<> setTag(Call call, Existing object, jlong tag) {
  TagTable::of(call.env).set(call.self, object.get(), tag);
  return {};
}

Outcome<> getObjectsWithTags(Call call, jint tagCount, const jlong& firstTag, jint& count, jobject** objectList,
                             jlong** tagList) {
  if (tagCount < 0) return JVMTI_ERROR_ILLEGAL_ARGUMENT;
  std::unordered_set<jlong> wanted(&firstTag, &firstTag + tagCount);
  if (wanted.contains(0)) return JVMTI_ERROR_ILLEGAL_ARGUMENT;
  std::vector<jobject> objects;
  std::vector<jlong> tags;
  TagTable::of(call.env).forEach([&](Object* object, jlong tag) {
    if (!wanted.contains(tag)) return;
    if (objectList != nullptr) objects.push_back(localReference(call.self, object));
    tags.push_back(tag);
  });
  count = static_cast<jint>(tags.size());
  AgentMemory memory;
  if (objectList != nullptr) *objectList = memory.copy<jobject>(objects);
  if (tagList != nullptr) *tagList = memory.copy<jlong>(tags);
  return memory.handOver();
}

Outcome<> getSize(Call /*call*/, Existing object, jlong& bytes) {
  bytes = static_cast<jlong>(objectSize(object.get(), object->klass()));
  return {};
}

Outcome<> getHashCode(Call call, Existing object, jint& hash) {
  hash = identityHash(call.self, object.get());
  return {};
}

Outcome<> forceCollection(Call call) {
  collector->collectFull(call.self, "JvmtiEnv ForceGarbageCollection");
  return {};
}

const Subscription kFunctions(tableIsBeingFilled, [](FunctionTable& table) {
  using enum Capability;
  table.offer(TagObjects, ObjectFreeEvents);
  fill<getTag, kStartOrLive, TagObjects>(table.GetTag);
  fill<setTag, kStartOrLive, TagObjects>(table.SetTag);
  fill<getObjectsWithTags, kLive, TagObjects>(table.GetObjectsWithTags);
  fill<getSize, kStartOrLive>(table.GetObjectSize);
  fill<getHashCode, kStartOrLive>(table.GetObjectHashCode);
  fill<forceCollection>(table.ForceGarbageCollection);
  environmentDisposed.listen([](Environment& env) {
    if (Thread* self = Thread::current()) {
      RunningScope running(*self);
      TagTable::of(env).clear();
    }
  });
  capabilitiesAcquired.listen([] {
    if (!wasEverAcquired(TagObjects)) return;
    static const Subscription kOnCollection(events::collectionEnded, askForSweep);
    static const Subscription kBeforeDeath(vmIsDying, sweep);
    needServiceThread();
  });
});

}  // namespace

TagTable& TagTable::of(Environment& env) {
  std::lock_guard lock(tablesMutex);
  return tables[&env];
}

TagTable::Entries::iterator TagTable::find(Object* object) {
  for (auto [entry, end] = entries_.equal_range(hashBitsOf(object)); entry != end; ++entry) {
    if (*entry->second.object == object) return entry;
  }
  return entries_.end();
}

jlong TagTable::get(Object* object) {
  std::lock_guard lock(mutex_);
  auto entry = find(object);
  return entry != entries_.end() ? entry->second.tag : 0;
}

void TagTable::set(Thread& self, Object* object, jlong tag) {
  if (tag != 0) identityHash(self, object);
  std::lock_guard lock(mutex_);
  auto entry = find(object);
  if (entry == entries_.end()) {
    if (tag != 0) entries_.emplace(hashBitsOf(object), Entry{weakRoots().addAnywhere(object), tag});
  } else if (tag != 0) {
    entry->second.tag = tag;
  } else {
    weakRoots().release(entry->second.object);
    entries_.erase(entry);
  }
}

std::vector<jlong> TagTable::takeDead() {
  std::vector<jlong> dead;
  std::lock_guard lock(mutex_);
  std::erase_if(entries_, [&](const auto& entry) {
    if (*entry.second.object != nullptr) return false;
    dead.push_back(entry.second.tag);
    weakRoots().release(entry.second.object);
    return true;
  });
  return dead;
}

void TagTable::clear() {
  std::lock_guard lock(mutex_);
  for (const auto& [hash, entry] : entries_) weakRoots().release(entry.object);
  entries_.clear();
}

}  // namespace moka::jvmti
