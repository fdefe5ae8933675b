// What agents can ask about thread groups. It reads their fields without their locks, which a suspended thread may
// hold.
#include <algorithm>
#include "runtime/heap/strings.h"
#include "runtime/library/bindings.h"

#include "runtime/object/heap.h"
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

Outcome<> getChildren(Call call, Handle group, jint& threadCount, jthread*& threadList, jint& groupCount,
                      jthreadGroup*& groupList) {
  MOKA_TRY(requireGroup(group));
  std::vector<jobject> liveThreads;
  std::vector<jobject> groups;
  StopTheWorld world(call.self);
  for (Object* thread : membersOf(group, "threads", "nthreads")) {
    if (threads::of(thread) != nullptr) liveThreads.push_back(localReference(call.self, thread));
  }
  for (Object* child : membersOf(group, "groups", "ngroups")) groups.push_back(localReference(call.self, child));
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
