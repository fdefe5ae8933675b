// The native half of RaceMarking.java and GcPinning.java.
#include <jvmti.h>
#include <unistd.h>

#include <atomic>

#define NATIVE(Type, name) extern "C" JNIEXPORT Type JNICALL Java_##name

namespace {

jobject referenceIn(jlong handle) { return reinterpret_cast<jobject>(handle); }

jvmtiEnv* newTagger(JNIEnv* env) {
  JavaVM* vm = nullptr;
  jvmtiEnv* jvmti = nullptr;
  env->GetJavaVM(&vm);
  vm->GetEnv(reinterpret_cast<void**>(&jvmti), JVMTI_VERSION_1_2);
  jvmtiCapabilities capabilities{};
  capabilities.can_tag_objects = 1;
  jvmti->AddCapabilities(&capabilities);
  return jvmti;
}

jvmtiEnv* tagger(JNIEnv* env) {
  static jvmtiEnv* const jvmti = newTagger(env);
  return jvmti;
}

}  // namespace

NATIVE(jlong, RaceMarking_newWeak)(JNIEnv* env, jclass /*type*/, jobject object) {
  return reinterpret_cast<jlong>(env->NewWeakGlobalRef(object));
}

NATIVE(jobject, RaceMarking_returnWeak)(JNIEnv* /*env*/, jclass /*type*/, jlong weak) { return referenceIn(weak); }

NATIVE(void, RaceMarking_storeWeak)(JNIEnv* env, jclass /*type*/, jlong weak, jobjectArray array) {
  env->SetObjectArrayElement(array, 0, referenceIn(weak));
}

NATIVE(void, RaceMarking_deleteWeak)(JNIEnv* env, jclass /*type*/, jlong weak) {
  env->DeleteWeakGlobalRef(referenceIn(weak));
}

NATIVE(void, RaceMarking_setTag)(JNIEnv* env, jclass /*type*/, jobject object, jlong tag) {
  tagger(env)->SetTag(object, tag);
}

NATIVE(jobject, RaceMarking_findTag)(JNIEnv* env, jclass /*type*/, jlong tag) {
  jint count = 0;
  jobject* objects = nullptr;
  tagger(env)->GetObjectsWithTags(1, &tag, &count, &objects, nullptr);
  jobject found = count != 0 ? objects[0] : nullptr;
  tagger(env)->Deallocate(reinterpret_cast<unsigned char*>(objects));
  return found;
}

NATIVE(jlong, RaceMarking_newGlobal)(JNIEnv* env, jclass /*type*/, jobject object) {
  return reinterpret_cast<jlong>(env->NewGlobalRef(object));
}

NATIVE(void, RaceMarking_moveGlobal)(JNIEnv* env, jclass /*type*/, jlong global, jobjectArray array) {
  env->SetObjectArrayElement(array, 0, referenceIn(global));
  env->DeleteGlobalRef(referenceIn(global));
}

NATIVE(void, RaceMarking_setElement)(JNIEnv* env, jclass /*type*/, jobjectArray array, jint index, jobject value) {
  env->SetObjectArrayElement(array, index, value);
}

// Stays in two nested critical regions, and copies one array's first element to the other's, until that is negative.
NATIVE(void, GcPinning_echo)(JNIEnv* env, jclass /*type*/, jintArray input, jintArray output) {
  auto* from = static_cast<jint*>(env->GetPrimitiveArrayCritical(input, nullptr));
  auto* to = static_cast<jint*>(env->GetPrimitiveArrayCritical(output, nullptr));
  for (jint value = 0; value >= 0; usleep(100)) std::atomic_ref<jint>{*to}.store(value = std::atomic_ref(*from).load());
  env->ReleasePrimitiveArrayCritical(output, to, 0);
  env->ReleasePrimitiveArrayCritical(input, from, 0);
}
