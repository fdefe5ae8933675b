// The four heap walks of JVMTI 1.0. Each runs one of today's two walks, with callbacks that translate for the agent.
#include "runtime/service/jvmti/heap_reporter.h"

namespace moka::jvmti {
namespace {

// An agent's callbacks, of which any may be null.
struct OldCallbacks {
  jvmtiHeapObjectCallback object = nullptr;
  jvmtiHeapRootCallback root = nullptr;
  jvmtiStackReferenceCallback local = nullptr;
  jvmtiObjectReferenceCallback reference = nullptr;
  const void* userData = nullptr;
};

jint controlOf(jvmtiIterationControl control) {
  if (control == JVMTI_ITERATION_ABORT) return JVMTI_VISIT_ABORT;
  return control == JVMTI_ITERATION_CONTINUE ? JVMTI_VISIT_OBJECTS : 0;
}

jint onObject(jlong classTag, jlong size, jlong* tag, jint /*length*/, void* oldCallbacks) {
  const auto& agent = *static_cast<const OldCallbacks*>(oldCallbacks);
  return controlOf(agent.object(classTag, size, tag, const_cast<void*>(agent.userData)));
}

// Both versions list the kinds of root in the same order.
jvmtiIterationControl reportRoot(const OldCallbacks& agent, jvmtiHeapReferenceKind kind,
                                 const jvmtiHeapReferenceInfo* info, jlong classTag, jlong size, jlong* tag) {
  auto oldKind = static_cast<jvmtiHeapRootKind>(kind - JVMTI_HEAP_REFERENCE_JNI_GLOBAL + JVMTI_HEAP_ROOT_JNI_GLOBAL);
  void* userData = const_cast<void*>(agent.userData);
  if (kind != JVMTI_HEAP_REFERENCE_STACK_LOCAL && kind != JVMTI_HEAP_REFERENCE_JNI_LOCAL) {
    return agent.root != nullptr ? agent.root(oldKind, classTag, size, tag, userData) : JVMTI_ITERATION_CONTINUE;
  }
  if (agent.local == nullptr) return JVMTI_ITERATION_CONTINUE;
  if (kind == JVMTI_HEAP_REFERENCE_JNI_LOCAL) {
    const jvmtiHeapReferenceInfoJniLocal& local = info->jni_local;
    return agent.local(oldKind, classTag, size, tag, local.thread_tag, local.depth, local.method, -1, userData);
  }
  const jvmtiHeapReferenceInfoStackLocal& local = info->stack_local;
  return agent.local(oldKind, classTag, size, tag, local.thread_tag, local.depth, local.method, local.slot, userData);
}

jint onReference(jvmtiHeapReferenceKind kind, const jvmtiHeapReferenceInfo* info, jlong classTag,
                 jlong /*referrerClassTag*/, jlong size, jlong* tag, jlong* referrerTag, jint /*length*/,
                 void* oldCallbacks) {
  const auto& agent = *static_cast<const OldCallbacks*>(oldCallbacks);
  if (referrerTag == nullptr) {
    jint control = controlOf(reportRoot(agent, kind, info, classTag, size, tag));
    return agent.reference != nullptr ? control : control & JVMTI_VISIT_ABORT;
  }
  // The kinds of reference have the same numbers in both versions, but the old one has none for a superclass. Where a
  // kind has details, they are one index.
  auto oldKind =
      kind == JVMTI_HEAP_REFERENCE_SUPERCLASS ? JVMTI_REFERENCE_CLASS : static_cast<jvmtiObjectReferenceKind>(kind);
  return controlOf(agent.reference(oldKind, classTag, size, tag, *referrerTag, info != nullptr ? info->field.index : -1,
                                   const_cast<void*>(agent.userData)));
}

Outcome<> iterate(Call call, Class* onlyClass, jvmtiHeapObjectFilter filter, OldCallbacks agent) {
  if (agent.object == nullptr) return JVMTI_ERROR_NULL_POINTER;
  if (filter < JVMTI_HEAP_OBJECT_TAGGED || filter > JVMTI_HEAP_OBJECT_EITHER) return JVMTI_ERROR_ILLEGAL_ARGUMENT;
  // The old filter says which objects to report, and today's says which to leave out.
  WalkRequest request{0, onlyClass, true, {}, &agent};
  if (filter == JVMTI_HEAP_OBJECT_TAGGED) request.filter = JVMTI_HEAP_FILTER_UNTAGGED;
  if (filter == JVMTI_HEAP_OBJECT_UNTAGGED) request.filter = JVMTI_HEAP_FILTER_TAGGED;
  request.callbacks.heap_iteration_callback = onObject;
  iterateThroughHeap(call, request);
  return {};
}

Outcome<> follow(Call call, Handle start, OldCallbacks agent) {
  WalkRequest request{0, nullptr, false, {}, &agent};
  request.callbacks.heap_reference_callback = onReference;
  followReferences(call, request, start);
  return {};
}

Outcome<> iterateOverHeap(Call call, jvmtiHeapObjectFilter filter, jvmtiHeapObjectCallback callback,
                          const void* userData) {
  return iterate(call, nullptr, filter, {.object = callback, .userData = userData});
}

Outcome<> iterateOverInstances(Call call, Class& klass, jvmtiHeapObjectFilter filter, jvmtiHeapObjectCallback callback,
                               const void* userData) {
  return iterate(call, &klass, filter, {.object = callback, .userData = userData});
}

Outcome<> iterateOverReachable(Call call, jvmtiHeapRootCallback root, jvmtiStackReferenceCallback local,
                               jvmtiObjectReferenceCallback reference, const void* userData) {
  return follow(call, Handle(), {.root = root, .local = local, .reference = reference, .userData = userData});
}

Outcome<> iterateFromObject(Call call, Existing start, jvmtiObjectReferenceCallback reference, const void* userData) {
  if (reference == nullptr) return JVMTI_ERROR_NULL_POINTER;
  return follow(call, start, {.reference = reference, .userData = userData});
}

const Subscription kFunctions(tableIsBeingFilled, [](FunctionTable& table) {
  using enum Capability;
  fill<iterateOverHeap, kLive, TagObjects>(table.IterateOverHeap);
  fill<iterateOverInstances, kLive, TagObjects>(table.IterateOverInstancesOfClass);
  fill<iterateOverReachable, kLive, TagObjects>(table.IterateOverReachableObjects);
  fill<iterateFromObject, kLive, TagObjects>(table.IterateOverObjectsReachableFromObject);
});

}  // namespace
}  // namespace moka::jvmti
