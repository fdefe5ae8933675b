// The natives of CarelessAgent.java. Those that return an int give JVMTI's error, unless their name says otherwise.
#include <jvmti.h>

#include <atomic>
#include <cstring>

namespace {

jvmtiEnv* jvmti = nullptr;
std::atomic<int> freedObjects = 0;

void deallocate(void* memory) { jvmti->Deallocate(static_cast<unsigned char*>(memory)); }

}  // namespace

#define NATIVE(Result, name) extern "C" JNIEXPORT Result Java_CarelessAgent_##name

extern "C" JNIEXPORT jint JNI_OnLoad(JavaVM* vm, void*) {
  vm->GetEnv(reinterpret_cast<void**>(&jvmti), JVMTI_VERSION);
  jvmtiCapabilities wanted{};
  wanted.can_tag_objects = wanted.can_generate_object_free_events = wanted.can_redefine_classes = 1;
  wanted.can_suspend = wanted.can_signal_thread = 1;
  jvmtiEventCallbacks callbacks{};
  callbacks.ObjectFree = [](jvmtiEnv*, jlong) { freedObjects++; };
  bool hasFailed = (jvmti->AddCapabilities(&wanted) | jvmti->SetEventCallbacks(&callbacks, sizeof callbacks)) != 0;
  return hasFailed ? JNI_ERR : JNI_VERSION_1_8;
}

NATIVE(jlong, idOf)(JNIEnv* env, jclass, jobject method) {
  return reinterpret_cast<jlong>(env->FromReflectedMethod(method));
}

NATIVE(jint, askAbout)(JNIEnv*, jclass, jlong id) {
  jint modifiers = 0;
  return jvmti->GetMethodModifiers(reinterpret_cast<jmethodID>(id), &modifiers);
}

NATIVE(jobject, redefineAndReflectCaller)(JNIEnv* env, jclass, jclass klass, jbyteArray file) {
  jbyte* bytes = env->GetByteArrayElements(file, nullptr);
  jvmtiClassDefinition definition{klass, env->GetArrayLength(file), reinterpret_cast<unsigned char*>(bytes)};
  jvmti->RedefineClasses(1, &definition);
  env->ReleaseByteArrayElements(file, bytes, JNI_ABORT);
  jmethodID caller = nullptr;
  jlocation location = 0;
  jboolean isObsolete = JNI_FALSE;
  jvmti->GetFrameLocation(nullptr, 1, &caller, &location);
  jvmti->IsMethodObsolete(caller, &isObsolete);
  return isObsolete != JNI_FALSE ? env->ToReflectedMethod(klass, caller, JNI_TRUE) : nullptr;
}

NATIVE(jboolean, isFreedAfterWeakUse)(JNIEnv* env, jclass) {
  jobject object = env->NewByteArray(1);
  jweak weak = env->NewWeakGlobalRef(object);
  env->DeleteLocalRef(object);
  jlong size = 0;
  jvmtiError result = JVMTI_ERROR_NONE;
  jvmti->GetObjectSize(weak, &size);
  jvmti->SuspendThreadList(1, &weak, &result);
  jvmti->ForceGarbageCollection();
  return size > 0 && env->IsSameObject(weak, nullptr);
}

NATIVE(jint, countFreed)(JNIEnv* env, jclass, jint objects, jboolean dieOld) {
  freedObjects = 0;
  jvmti->SetEventNotificationMode(JVMTI_ENABLE, JVMTI_EVENT_OBJECT_FREE, nullptr);
  env->PushLocalFrame(objects);
  for (int i = 1; i <= objects; i++) jvmti->SetTag(env->NewByteArray(1), i);
  if (dieOld != JNI_FALSE) jvmti->ForceGarbageCollection();
  env->PopLocalFrame(nullptr);
  jvmti->ForceGarbageCollection();
  jvmti->SetEventNotificationMode(JVMTI_DISABLE, JVMTI_EVENT_OBJECT_FREE, nullptr);
  return freedObjects;
}

NATIVE(jint, countThreadsNamed)(JNIEnv* env, jclass, jstring name) {
  const char* wanted = env->GetStringUTFChars(name, nullptr);
  jint count = 0, found = 0;
  jthread* threads = nullptr;
  jvmti->GetAllThreads(&count, &threads);
  for (jint i = 0; i < count; i++) {
    jvmtiThreadInfo info{};
    jvmti->GetThreadInfo(threads[i], &info);
    found += std::strcmp(info.name, wanted) == 0;
    deallocate(info.name);
  }
  deallocate(threads);
  env->ReleaseStringUTFChars(name, wanted);
  return found;
}

NATIVE(jint, suspendListOf)(JNIEnv*, jclass, jthread thread) {
  jvmtiError result = JVMTI_ERROR_NONE;
  jvmti->SuspendThreadList(1, &thread, &result);
  return result;
}

NATIVE(jint, askAboutField)(JNIEnv* env, jclass, jclass klass, jobject field) {
  jint modifiers = 0;
  return jvmti->GetFieldModifiers(klass, env->FromReflectedField(field), &modifiers);
}

NATIVE(void, findIntField)(JNIEnv* env, jclass, jclass klass, jstring name) {
  const char* text = env->GetStringUTFChars(name, nullptr);
  env->GetFieldID(klass, text, "I");
  env->ReleaseStringUTFChars(name, text);
}

NATIVE(jint, addUses)(JNIEnv*, jclass, jobject module, jclass service) { return jvmti->AddModuleUses(module, service); }
NATIVE(void, unlock)(JNIEnv* env, jclass, jobject object) { env->MonitorExit(object); }
NATIVE(jint, stop)(JNIEnv*, jclass, jthread thread, jobject exception) { return jvmti->StopThread(thread, exception); }
NATIVE(jint, interrupt)(JNIEnv*, jclass, jthread thread) { return jvmti->InterruptThread(thread); }
NATIVE(jobject, moduleOf)(JNIEnv* env, jclass, jclass klass) { return env->GetModule(klass); }
NATIVE(jstring, newString)(JNIEnv* env, jclass, jint length) { return env->NewString(nullptr, length); }

// `newer` is how many entries the running JDK has beyond those of our jni.h.
NATIVE(jboolean, lastJniEntryCanBeHooked)(JNIEnv* env, jclass, jint newer) {
  size_t last = sizeof(jniNativeInterface) / sizeof(void*) + newer - 1;
  auto entryInUse = [&] { return reinterpret_cast<void* const*>(env->functions)[last]; };
  jniNativeInterface* copy = nullptr;
  jvmti->GetJNIFunctionTable(&copy);
  void*& entry = reinterpret_cast<void**>(copy)[last];
  void* original = entry;
  bool isCopied = original == entryInUse();
  entry = &jvmti;
  jvmti->SetJNIFunctionTable(copy);
  bool isHooked = entryInUse() == &jvmti;
  entry = original;
  jvmti->SetJNIFunctionTable(copy);
  deallocate(copy);
  return isCopied && isHooked;
}
