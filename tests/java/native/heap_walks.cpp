// The native half of HeapWalks.java. Each callback on a tagged object adds a line to a log.
#include <jvmti.h>

#include <cstdlib>
#include <string>
#include <vector>

#define NATIVE(Type, name) extern "C" JNIEXPORT Type JNICALL Java_HeapWalks_##name

namespace {

using std::to_string;

struct Walk {
  jlong ignoredTag = -1;
  jlong lastTag = -1;
  jlong newTag = 0;
  std::string log{};

  // A callback may not ask for a method's name, so these lines are finished afterwards.
  struct Local {
    jlong tag;
    jmethodID method;
    jint slot;
  };
  std::vector<Local> locals{};
};

jvmtiEnv* jvmtiOf(JNIEnv* env) {
  static jvmtiEnv* const jvmti = [env] {
    JavaVM* vm = nullptr;
    jvmtiEnv* made = nullptr;
    jvmtiCapabilities wanted{};
    wanted.can_tag_objects = 1;
    env->GetJavaVM(&vm);
    if (vm->GetEnv(reinterpret_cast<void**>(&made), JVMTI_VERSION_1_2) != JNI_OK) std::abort();
    if (made->AddCapabilities(&wanted) != JVMTI_ERROR_NONE) std::abort();
    return made;
  }();
  return jvmti;
}

jstring finish(JNIEnv* env, Walk& walk, jvmtiError error) {
  for (auto [tag, method, slot] : walk.locals) {
    char* name = nullptr;
    jvmtiOf(env)->GetMethodName(method, &name, nullptr, nullptr);
    walk.log += "local 0>" + to_string(tag) + " in " + name + " @" + to_string(slot) + "\n";
    jvmtiOf(env)->Deallocate(reinterpret_cast<unsigned char*>(name));
  }
  return env->NewStringUTF((error == JVMTI_ERROR_NONE ? walk.log : "error " + to_string(error)).c_str());
}

void note(void* walk, jlong tag, const std::string& line) {
  if (tag != 0) static_cast<Walk*>(walk)->log += line + "\n";
}

// The old and the new walks number these kinds alike.
void noteReference(void* walk, int kind, jlong referrerTag, jlong tag, jint index) {
  constexpr const char* kKinds[] = {"",       "class",     "field",  "element",  "loader", "signers",
                                    "domain", "interface", "static", "constant", "super"};
  std::string line = kKinds[kind] + (" " + to_string(referrerTag)) + ">" + to_string(tag);
  if (referrerTag != 0) note(walk, tag, index >= 0 ? line + " @" + to_string(index) : line);
}

jint onReference(jvmtiHeapReferenceKind kind, const jvmtiHeapReferenceInfo* info, jlong /*classTag*/,
                 jlong /*referrerClassTag*/, jlong /*size*/, jlong* tag, jlong* referrerTag, jint /*length*/,
                 void* data) {
  Walk& walk = *static_cast<Walk*>(data);
  if (kind == JVMTI_HEAP_REFERENCE_STACK_LOCAL && *tag != 0) {
    walk.locals.push_back({*tag, info->stack_local.method, info->stack_local.slot});
  }
  bool hasIndex = kind == JVMTI_HEAP_REFERENCE_FIELD || kind == JVMTI_HEAP_REFERENCE_STATIC_FIELD ||
                  kind == JVMTI_HEAP_REFERENCE_ARRAY_ELEMENT;
  if (referrerTag != nullptr) noteReference(data, kind, *referrerTag, *tag, hasIndex ? info->field.index : -1);
  return *tag == walk.lastTag ? JVMTI_VISIT_ABORT : *tag == walk.ignoredTag ? 0 : JVMTI_VISIT_OBJECTS;
}

jint onObject(jlong classTag, jlong /*size*/, jlong* tag, jint /*length*/, void* walk) {
  note(walk, *tag, "object " + to_string(*tag) + " of " + to_string(classTag));
  if (*tag == 0) *tag = static_cast<Walk*>(walk)->newTag;
  return 0;
}

jint onValue(jvmtiHeapReferenceKind /*kind*/, const jvmtiHeapReferenceInfo* info, jlong /*classTag*/, jlong* tag,
             jvalue value, jvmtiPrimitiveType type, void* walk) {
  note(walk, *tag,
       "value " + to_string(*tag) + " @" + to_string(info->field.index) + " " + static_cast<char>(type) + "=" +
           to_string(type == JVMTI_PRIMITIVE_TYPE_INT ? value.i : value.s));
  return 0;
}

// Only arrays of int are tagged.
jint onArray(jlong /*classTag*/, jlong /*size*/, jlong* tag, jint length, jvmtiPrimitiveType type, const void* elements,
             void* walk) {
  if (*tag == 0) return 0;
  note(walk, *tag,
       "array " + to_string(*tag) + " " + static_cast<char>(type) + "[" + to_string(length) +
           "]=" + to_string(*static_cast<const jint*>(elements)));
  return 0;
}

jint onString(jlong /*classTag*/, jlong /*size*/, jlong* tag, const jchar* text, jint length, void* walk) {
  if (*tag != 0) note(walk, *tag, "string " + to_string(*tag) + " [" + to_string(length) + "]=" + to_string(text[1]));
  return 0;
}

jvmtiHeapCallbacks allCallbacks() {
  jvmtiHeapCallbacks callbacks{};
  callbacks.heap_iteration_callback = onObject;
  callbacks.heap_reference_callback = onReference;
  callbacks.primitive_field_callback = onValue;
  callbacks.array_primitive_value_callback = onArray;
  callbacks.string_primitive_value_callback = onString;
  return callbacks;
}

jvmtiIterationControl onOldObject(jlong classTag, jlong size, jlong* tag, void* walk) {
  onObject(classTag, size, tag, -1, walk);
  return JVMTI_ITERATION_CONTINUE;
}

jvmtiIterationControl onOldLocal(jvmtiHeapRootKind kind, jlong /*classTag*/, jlong /*size*/, jlong* tag,
                                 jlong /*threadTag*/, jint /*depth*/, jmethodID method, jint slot, void* walk) {
  if (kind == JVMTI_HEAP_ROOT_STACK_LOCAL && *tag != 0)
    static_cast<Walk*>(walk)->locals.push_back({*tag, method, slot});
  return JVMTI_ITERATION_CONTINUE;
}

jvmtiIterationControl onOldReference(jvmtiObjectReferenceKind kind, jlong /*classTag*/, jlong /*size*/, jlong* tag,
                                     jlong referrerTag, jint index, void* walk) {
  noteReference(walk, kind, referrerTag, *tag, index);
  return JVMTI_ITERATION_CONTINUE;
}

}  // namespace

NATIVE(void, tag)(JNIEnv* env, jclass, jobject object, jlong tag) { jvmtiOf(env)->SetTag(object, tag); }

NATIVE(jlong, tagOf)(JNIEnv* env, jclass, jobject object) {
  jlong tag = 0;
  jvmtiOf(env)->GetTag(object, &tag);
  return tag;
}

NATIVE(jstring, follow)(JNIEnv* env, jclass, jobject start, jclass only, jlong ignored, jlong last) {
  Walk walk{.ignoredTag = ignored, .lastTag = last};
  jvmtiHeapCallbacks callbacks = allCallbacks();
  return finish(env, walk, jvmtiOf(env)->FollowReferences(0, only, start, &callbacks, &walk));
}

NATIVE(jstring, iterate)(JNIEnv* env, jclass, jint filter, jclass only, jlong newTag) {
  Walk walk{.newTag = newTag};
  jvmtiHeapCallbacks callbacks = allCallbacks();
  return finish(env, walk, jvmtiOf(env)->IterateThroughHeap(filter, only, &callbacks, &walk));
}

NATIVE(jstring, followInOldWay)(JNIEnv* env, jclass, jobject start) {
  Walk walk;
  return finish(env, walk,
                start != nullptr
                    ? jvmtiOf(env)->IterateOverObjectsReachableFromObject(start, onOldReference, &walk)
                    : jvmtiOf(env)->IterateOverReachableObjects(nullptr, onOldLocal, onOldReference, &walk));
}

NATIVE(jstring, iterateInOldWay)(JNIEnv* env, jclass, jclass only) {
  Walk walk;
  jvmtiError error = jvmtiOf(env)->IterateOverInstancesOfClass(only, JVMTI_HEAP_OBJECT_TAGGED, onOldObject, &walk);
  return finish(env, walk, error);
}
