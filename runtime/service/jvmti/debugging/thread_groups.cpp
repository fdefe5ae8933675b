// What agents can ask about thread groups. It reads their fields without their locks, which a suspended thread may
// hold.
#include <algorithm>
#include "runtime/heap/strings.h"
#include "runtime/library/bindings.h"

#include "runtime/object/heap.h"
#include "runtime/object/weak_reads.h"
#include "runtime/object/well_known.h"
#include "runtime/service/jvmti/function_table.h"
#include "runtime/thread/threads.h"

namespace moka::jvmti {
namespace {

Outcome<> requireGroup(Handle group) {
  return group && group->klass()->isSubtypeOf(classes.ThreadGroup) ? Outcome<>() : JVMTI_ERROR_INVALID_THREAD_GROUP;
}

int32_t offsetOf(std::string_view field) { return requiredOffset(classes.ThreadGroup, field); }

Outcome<> getTopGroups(Call call, jint& count, jthreadGroup*& list) {
  return giveList({localReference(call.self, library::topThreadGroup())}, count, list);
}

Outcome<> getInfo(Call call, Handle group, jvmtiThreadGroupInfo& info) {
  MOKA_TRY(requireGroup(group));
  Object* name = heap::load(group.get(), offsetOf("name"));
  info.name = nullptr;
  if (name != nullptr) MOKA_TRY(giveText(toUtf8(name), info.name));
  info.parent = localReference(call.self, heap::load(group.get(), offsetOf("parent")));
  info.max_priority = group->at<int32_t>(offsetOf("maxPriority"));
  info.is_daemon = group->at<bool>(offsetOf("daemon"));
  return {};
}

// The members that a group keeps at the start of an array. The world is stopped, but perhaps in the middle of a change.
std::vector<Object*> membersOf(Handle group, std::string_view arrayField, std::string_view countField) {
  std::vector<Object*> members;
  Object* array = heap::load(group.get(), offsetOf(arrayField));
  int32_t count = array != nullptr ? std::min(group->at<int32_t>(offsetOf(countField)), array->length()) : 0;
  for (int32_t i = 0; i < count; i++) {
    if (Object* member = heap::loadElement(array, i)) members.push_back(member);
  }
  return members;
}

// The group's live platform threads. The world is stopped.
std::vector<Object*> threadsOf(Handle group) {
  std::vector<Object*> members;
  if (jdk.groupsListThreads) {
    members = membersOf(group, "threads", "nthreads");
    std::erase_if(members, [](Object* thread) { return threads::of(thread) == nullptr; });
    return members;
  }
  for (Thread* thread : ThreadList::instance().liveJavaThreads()) {
    bool isAgentThread = !thread->internalName.empty();
    if (!isAgentThread && java_thread::group(thread->javaThread) == group.get()) members.push_back(thread->javaThread);
  }
  return members;
}

// Newer releases keep most subgroups through weak references.
std::vector<Object*> subgroupsOf(Handle group) {
  std::vector<Object*> subgroups = membersOf(group, "groups", "ngroups");
  if (classes.ThreadGroup->findField("weaks") == nullptr) return subgroups;
  for (Object* reference : membersOf(group, "weaks", "nweaks")) {
    if (Object* subgroup = heap::loadAnyField(reference, offsets.Reference_referent)) subgroups.push_back(subgroup);
  }
  return subgroups;
}

Outcome<> getChildren(Call call, Handle group, jint& threadCount, jthread*& threadList, jint& groupCount,
                      jthreadGroup*& groupList) {
  MOKA_TRY(requireGroup(group));
  std::vector<jobject> liveThreads;
  std::vector<jobject> groups;
  StopTheWorld world(call.self);
  for (Object* thread : threadsOf(group)) liveThreads.push_back(localReference(call.self, thread));
  for (Object* child : subgroupsOf(group)) groups.push_back(localReference(call.self, child));
  AgentMemory memory;
  threadCount = static_cast<jint>(liveThreads.size());
  threadList = memory.copy<jobject>(liveThreads);
  groupCount = static_cast<jint>(groups.size());
  groupList = memory.copy<jobject>(groups);
  return memory.handOver();
}

const Subscription kFunctions(tableIsBeingFilled, [](FunctionTable& table) {
  fill<getTopGroups>(table.GetTopThreadGroups);
  fill<getInfo>(table.GetThreadGroupInfo);
  fill<getChildren>(table.GetThreadGroupChildren);
});

}  // namespace
}  // namespace moka::jvmti
