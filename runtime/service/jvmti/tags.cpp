// Tags, the ObjectFree event, and the other functions that take a single object.
#include "runtime/service/jvmti/tags.h"

#include <unordered_set>

#include "runtime/object/events.h"
#include "runtime/object/heap_history.h"
#include "runtime/object/roots.h"
#include "runtime/object/write_barrier.h"
#include "runtime/service/jvmti/events.h"
#include "runtime/service/jvmti/service_thread.h"
#include "runtime/thread/identity_hash.h"

namespace moka::jvmti {
namespace {

Mutex tablesMutex{LockRank::Leaf};
std::unordered_map<Environment*, TagTable> tables;
std::atomic<bool> isSweepDue = false;
std::atomic<bool> mayOldHaveDied = false;
std::recursive_mutex sweepMutex;  // Its holder runs the agent's code, which may do anything, so it can have no rank.

uint32_t hashBitsOf(Object* object) { return object->mark.load() >> mark::kHashShift; }

// Finds the tagged objects that have died, and tells their agent. A sweep that is under way ends first.
void sweep(Thread& self, Environment& env, bool withOld) {
  std::unique_lock lock(sweepMutex, std::defer_lock);
  {
    SafeScope safe(self);
    lock.lock();
  }
  for (jlong tag : TagTable::of(env).takeDead(withOld))
    postTo<jvmtiEventObjectFree>(env, self, JVMTI_EVENT_OBJECT_FREE, tag);
}

void sweepAll(Thread& self, bool withOld) {
  for (Environment* env = Environment::first(); env != nullptr; env = env->next) sweep(self, *env, withOld);
}

// A callback may use JNI, so the sweep waits until the world runs again.
void askForSweep(const WorldStopped& /*world*/, const CollectionReport& report) {
  if (report.kind != CollectionKind::Young || report.hasCollectedOld) mayOldHaveDied = true;
  if (isSweepDue.exchange(true)) return;
  runOnServiceThread([](Thread& self) {
    isSweepDue = false;
    sweepAll(self, mayOldHaveDied.exchange(false));
  });
}

void reportDeathsNow(Environment& env) {
  Thread* self = Thread::current();
  if (self == nullptr || self->state != ThreadState::Safe || !isWanted(JVMTI_EVENT_OBJECT_FREE)) return;
  RunningScope running(*self);
  if (callbackFor(env, JVMTI_EVENT_OBJECT_FREE, self) != nullptr) sweep(*self, env, true);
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
  objectFreeMayEnd.listen(reportDeathsNow);
  environmentDisposed.listen([](Environment& env) {
    if (Thread* self = Thread::current()) {
      RunningScope running(*self);
      TagTable::of(env).clear();
    }
  });
  capabilitiesAcquired.listen([] {
    if (!wasEverAcquired(TagObjects)) return;
    static const Subscription kOnCollection(events::collectionEnded, askForSweep);
    static const Subscription kBeforeDeath(vmIsDying, [](Thread& self) { sweepAll(self, true); });
    needServiceThread();
  });
});

}  // namespace

TagTable& TagTable::of(Environment& env) {
  std::lock_guard lock(tablesMutex);
  return tables[&env];
}

TagTable::Entries::iterator TagTable::find(Entries& entries, Object* object) {
  for (auto [entry, end] = entries.equal_range(hashBitsOf(object)); entry != end; ++entry) {
    if (*entry->second.object == object) return entry;
  }
  return entries.end();
}

jlong TagTable::get(Object* object) {
  std::lock_guard lock(mutex_);
  for (Entries* entries : {&old_, &young_}) {
    if (auto entry = find(*entries, object); entry != entries->end()) return entry->second.tag;
  }
  return 0;
}

void TagTable::set(Thread& self, Object* object, jlong tag) {
  if (tag != 0) identityHash(self, object);
  std::lock_guard lock(mutex_);
  for (Entries* entries : {&old_, &young_}) {
    auto entry = find(*entries, object);
    if (entry == entries->end()) continue;
    entry->second.tag = tag;
    if (tag == 0) {
      weakRoots().release(entry->second.object);
      entries->erase(entry);
    }
    return;
  }
  if (tag == 0) return;
  (heap::isYoung(object) ? young_ : old_).emplace(hashBitsOf(object), Entry{weakRoots().addAnywhere(object), tag});
}

std::vector<jlong> TagTable::takeDead(bool withOld) {
  std::vector<jlong> dead;
  auto takeIfDead = [&](const auto& entry) {
    if (*entry.second.object != nullptr) return false;
    dead.push_back(entry.second.tag);
    weakRoots().release(entry.second.object);
    return true;
  };
  std::lock_guard lock(mutex_);
  if (withOld) std::erase_if(old_, takeIfDead);
  std::erase_if(young_, takeIfDead);
  for (auto next = young_.begin(); next != young_.end();) {
    auto entry = next++;
    if (!heap::isYoung(*entry->second.object)) old_.insert(young_.extract(entry));
  }
  return dead;
}

void TagTable::clear() {
  std::lock_guard lock(mutex_);
  for (Entries* entries : {&old_, &young_}) {
    for (const auto& [hash, entry] : *entries) weakRoots().release(entry.object);
    entries->clear();
  }
}

}  // namespace moka::jvmti
