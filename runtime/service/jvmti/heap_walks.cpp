// IterateThroughHeap, which visits every object, and FollowReferences, which reports every reference that it can reach.
#include <bitset>

#include "runtime/bytecode/constant_pool.h"
#include "runtime/object/heap.h"
#include "runtime/object/well_known.h"
#include "runtime/service/heap_walk/heap_walk.h"
#include "runtime/service/jvmti/heap_reporter.h"

namespace moka::jvmti {
namespace {

using heap_walk::Root;
using heap_walk::RootKind;

// A set of objects, with a bit for each address at which one could start.
class ObjectSet {
 public:
  // Returns whether the object is new.
  bool insert(Object* object) {
    uintptr_t word = reinterpret_cast<uintptr_t>(object) / Object::kAlignment;
    auto bit = pages_[word / kWordsPerPage][word % kWordsPerPage];
    if (bit) return false;
    bit = true;
    return true;
  }

 private:
  static constexpr size_t kWordsPerPage = 8192;
  std::unordered_map<uintptr_t, std::bitset<kWordsPerPage>> pages_;
};

// The object that an entry of a constant pool has resolved to, or null.
Object* constantAt(const ConstantPool& pool, int index) {
  switch (pool.tag(index)) {
    case PoolTag::Class: return jni::objectOf(pool.resolved<Class>(index));
    case PoolTag::String:
    case PoolTag::MethodHandle:
    case PoolTag::MethodType:
    case PoolTag::Dynamic: return Handle(pool.resolved<Object*>(index)).get();
    default: return nullptr;
  }
}

class ReferenceFollower {
 public:
  ReferenceFollower(Call call, const WalkRequest& request) : reporter_(call, request) {}

  void startAt(Object* object) {
    if (queued_.insert(object)) pending_.push_back(object);
  }

  void startAtRoots(const WorldStopped& world) {
    for (const Root& root : heap_walk::findRoots(world)) reportRoot(root);
  }

  void follow() {
    while (!pending_.empty() && !reporter_.isAborted) {
      Object* object = pending_.back();
      pending_.pop_back();
      if (Class* klass = mirroredBy(object)) {
        reportClass(*klass);
      } else {
        report(JVMTI_HEAP_REFERENCE_CLASS, nullptr, object, object->klass()->mirror().get());
      }
      if (object->klass()->kind == ClassKind::ReferenceArray) reportElements(object);
      if (!object->klass()->isArray()) reportFields(object);
      reporter_.reportPrimitives(object);
    }
  }

 private:
  // Tells the agent of one reference. An object that the filters leave out is not reported, but is still followed.
  void report(jvmtiHeapReferenceKind kind, const jvmtiHeapReferenceInfo* info, Object* referrer, Object* object) {
    if (object == nullptr || reporter_.isAborted) return;
    jvmtiHeapReferenceCallback callback = reporter_.request.callbacks.heap_reference_callback;
    if (callback == nullptr || !reporter_.isWanted(object)) return startAt(object);
    LentTag lent(reporter_.call, object);
    LentTag lentOfReferrer(reporter_.call, referrer != object ? referrer : nullptr);
    jlong* referrerTag = referrer == nullptr ? nullptr : referrer == object ? &lent.tag : &lentOfReferrer.tag;
    jint control =
        callback(kind, info, reporter_.classTagOf(object), referrer != nullptr ? reporter_.classTagOf(referrer) : 0,
                 sizeOf(object), &lent.tag, referrerTag, lengthOf(object), reporter_.request.userData);
    if (reporter_.obey(control)) startAt(object);
  }

  void reportRoot(const Root& root) {
    switch (root.kind) {
      case RootKind::Frame:
      case RootKind::JniLocal: return reportLocal(root);
      case RootKind::Thread: return report(JVMTI_HEAP_REFERENCE_THREAD, nullptr, nullptr, root.object);
      case RootKind::JniGlobal: return report(JVMTI_HEAP_REFERENCE_JNI_GLOBAL, nullptr, nullptr, root.object);
      case RootKind::Monitor: return report(JVMTI_HEAP_REFERENCE_MONITOR, nullptr, nullptr, root.object);
      case RootKind::BootClass: return report(JVMTI_HEAP_REFERENCE_SYSTEM_CLASS, nullptr, nullptr, root.object);
      case RootKind::ClassData:
      case RootKind::Other: return report(JVMTI_HEAP_REFERENCE_OTHER, nullptr, nullptr, root.object);
    }
  }

  void reportLocal(const Root& root) {
    jlong threadTag = TagTable::of(reporter_.call.env).get(root.thread);
    auto threadId = root.thread->at<jlong>(offsets.Thread_tid);
    jmethodID method = root.method != nullptr ? idOf(*root.method) : nullptr;
    if (root.kind == RootKind::JniLocal) {
      jvmtiHeapReferenceInfo info{.jni_local = {threadTag, threadId, std::max(root.depth, 0), method}};
      return report(JVMTI_HEAP_REFERENCE_JNI_LOCAL, &info, nullptr, root.object);
    }
    jvmtiHeapReferenceInfo info{.stack_local = {threadTag, threadId, root.depth, method, root.bci, root.slot}};
    report(JVMTI_HEAP_REFERENCE_STACK_LOCAL, &info, nullptr, root.object);
  }

  void reportClass(Class& klass) {
    Object* mirror = klass.mirror().get();
    if (klass.isArray()) return;
    if (klass.super != nullptr && klass.super != classes.Object) {
      report(JVMTI_HEAP_REFERENCE_SUPERCLASS, nullptr, mirror, klass.super->mirror().get());
    }
    report(JVMTI_HEAP_REFERENCE_CLASS_LOADER, nullptr, mirror, heap::load(mirror, offsets.Class_classLoader));
    report(JVMTI_HEAP_REFERENCE_PROTECTION_DOMAIN, nullptr, mirror, heap::load(mirror, offsets.Class_protectionDomain));
    report(JVMTI_HEAP_REFERENCE_SIGNERS, nullptr, mirror, heap::load(mirror, offsets.Class_signers));
    for (Class* interface : klass.interfaces) {
      report(JVMTI_HEAP_REFERENCE_INTERFACE, nullptr, mirror, interface->mirror().get());
    }
    const ConstantPool& pool = *klass.current->pool;
    for (int index = 1; index < pool.size(); index++) {
      jvmtiHeapReferenceInfo info{.constant_pool = {index}};
      report(JVMTI_HEAP_REFERENCE_CONSTANT_POOL, &info, mirror, constantAt(pool, index));
    }
  }

  void reportFields(Object* object) {
    for (auto [field, index] : reporter_.fieldsOf(object)) {
      if (field->type != BasicType::Reference) continue;
      jvmtiHeapReferenceInfo info{.field = {index}};
      report(field->isStatic() ? JVMTI_HEAP_REFERENCE_STATIC_FIELD : JVMTI_HEAP_REFERENCE_FIELD, &info, object,
             heap::load(object, field->offset));
    }
  }

  void reportElements(Object* array) {
    for (int32_t index = 0; index < array->length(); index++) {
      jvmtiHeapReferenceInfo info{.array = {index}};
      report(JVMTI_HEAP_REFERENCE_ARRAY_ELEMENT, &info, array, heap::loadElement(array, index));
    }
  }

  HeapReporter reporter_;
  ObjectSet queued_;
  std::vector<Object*> pending_;
};

Outcome<WalkRequest> requestOf(jint filter, Handle mirror, const jvmtiHeapCallbacks& callbacks, const void* userData) {
  if (mirror && classOrNull(mirror) == nullptr) return JVMTI_ERROR_INVALID_CLASS;
  return WalkRequest{filter, classOrNull(mirror), false, callbacks, const_cast<void*>(userData)};
}

Outcome<> iterate(Call call, jint filter, Handle klass, const jvmtiHeapCallbacks& callbacks, const void* userData) {
  iterateThroughHeap(call, MOKA_TRY(requestOf(filter, klass, callbacks, userData)));
  return {};
}

Outcome<> follow(Call call, jint filter, Handle klass, Handle start, const jvmtiHeapCallbacks& callbacks,
                 const void* userData) {
  if (start.slot() != nullptr && !start) return JVMTI_ERROR_INVALID_OBJECT;
  followReferences(call, MOKA_TRY(requestOf(filter, klass, callbacks, userData)), start);
  return {};
}

const Subscription kFunctions(tableIsBeingFilled, [](FunctionTable& table) {
  fill<iterate, kLive, Capability::TagObjects>(table.IterateThroughHeap);
  fill<follow, kLive, Capability::TagObjects>(table.FollowReferences);
});

}  // namespace

void iterateThroughHeap(Call call, const WalkRequest& request) {
  StoppedForWalk world(call.self);
  HeapReporter reporter(call, request);
  heap_walk::forEachObject(world, [&](Object* object) {
    if (reporter.isAborted || !reporter.isWanted(object)) return;
    reporter.accepted = object;
    if (jvmtiHeapIterationCallback callback = request.callbacks.heap_iteration_callback) {
      LentTag lent(call, object);
      reporter.obey(
          callback(reporter.classTagOf(object), sizeOf(object), &lent.tag, lengthOf(object), request.userData));
    }
    reporter.reportPrimitives(object);
  });
}

void followReferences(Call call, const WalkRequest& request, Handle start) {
  StoppedForWalk world(call.self);
  ReferenceFollower follower(call, request);
  if (start) {
    follower.startAt(start.get());
  } else {
    follower.startAtRoots(world);
  }
  follower.follow();
}

}  // namespace moka::jvmti
