// The agent and natives of Jvmti.java, which offers JVMTI's functions and events to tests that are written in Java.
#include <dlfcn.h>
#include <jvmti.h>

#include <string>

namespace {

jvmtiEnv* jvmti = nullptr;
jclass wrappers = nullptr;
jmethodID dispatch = nullptr;
int entriesDuringInit = 0;

std::string nameOf(jmethodID method) {
  char* name = nullptr;
  if (method == nullptr || jvmti->GetMethodName(method, &name, nullptr, nullptr) != JVMTI_ERROR_NONE) return "";
  std::string text = name;
  jvmti->Deallocate(reinterpret_cast<unsigned char*>(name));
  return text;
}

// Calls Jvmti.dispatch(), whose own events are dropped.
void forward(JNIEnv* env, jvmtiEvent event, jmethodID method, jlong number = 0) {
  static thread_local bool isForwarding = false;
  if (isForwarding) return;
  isForwarding = true;
  env->CallStaticVoidMethod(wrappers, dispatch, event, env->NewStringUTF(nameOf(method).c_str()), number);
  if (env->ExceptionCheck()) {
    env->ExceptionDescribe();
    env->FatalError("a listener has thrown");
  }
  isForwarding = false;
}

// It runs Java code, as a Java agent's premain does.
void onInit(jvmtiEnv*, JNIEnv* env, jthread) {
  wrappers = static_cast<jclass>(env->NewGlobalRef(env->FindClass("Jvmti")));
  dispatch = env->GetStaticMethodID(wrappers, "dispatch", "(ILjava/lang/String;J)V");
  jvmti->SetEventNotificationMode(JVMTI_DISABLE, JVMTI_EVENT_METHOD_ENTRY, nullptr);
}

// Notes whether the id of a method is of use while its class is still being announced.
void onClassLoad(jvmtiEnv*, JNIEnv* env, jthread, jclass klass) {
  jmethodID method = env->GetStaticMethodID(klass, "askedForAtLoad", "()V");
  env->ExceptionClear();
  if (method != nullptr) forward(env, JVMTI_EVENT_CLASS_LOAD, method);
}

jvmtiEventCallbacks allCallbacks() {
  jvmtiEventCallbacks callbacks{};
  callbacks.VMInit = onInit;
  callbacks.ClassLoad = onClassLoad;
  callbacks.MethodEntry = [](jvmtiEnv*, JNIEnv*, jthread, jmethodID) { entriesDuringInit++; };
  callbacks.MethodExit = [](jvmtiEnv*, JNIEnv* env, jthread, jmethodID method, jboolean, jvalue result) {
    forward(env, JVMTI_EVENT_METHOD_EXIT, method, result.i);
  };
  callbacks.FramePop = [](jvmtiEnv*, JNIEnv* env, jthread, jmethodID method, jboolean) {
    forward(env, JVMTI_EVENT_FRAME_POP, method);
  };
  callbacks.Breakpoint = [](jvmtiEnv*, JNIEnv* env, jthread, jmethodID method, jlocation location) {
    forward(env, JVMTI_EVENT_BREAKPOINT, method, location);
  };
  callbacks.SingleStep = [](jvmtiEnv*, JNIEnv* env, jthread, jmethodID method, jlocation location) {
    forward(env, JVMTI_EVENT_SINGLE_STEP, method, location);
  };
  callbacks.ThreadEnd = [](jvmtiEnv*, JNIEnv* env, jthread) { forward(env, JVMTI_EVENT_THREAD_END, nullptr); };
  callbacks.MonitorWaited = [](jvmtiEnv*, JNIEnv* env, jthread, jobject, jboolean hasTimedOut) {
    forward(env, JVMTI_EVENT_MONITOR_WAITED, nullptr, hasTimedOut);
  };
  callbacks.MonitorContendedEnter = [](jvmtiEnv*, JNIEnv* env, jthread, jobject) {
    forward(env, JVMTI_EVENT_MONITOR_CONTENDED_ENTER, nullptr);
  };
  return callbacks;
}

jrawMonitorID monitorOf(jlong id) { return reinterpret_cast<jrawMonitorID>(id); }

jint answer() { return 42; }

}  // namespace

#define NATIVE(Result, name) extern "C" JNIEXPORT Result Java_Jvmti_##name

extern "C" JNIEXPORT jint Agent_OnLoad(JavaVM* vm, char*, void*) {
  if (vm->GetEnv(reinterpret_cast<void**>(&jvmti), JVMTI_VERSION) != JNI_OK) return JNI_ERR;
  jvmtiCapabilities wanted{};
  wanted.can_generate_breakpoint_events = wanted.can_generate_single_step_events = 1;
  wanted.can_generate_method_entry_events = wanted.can_generate_method_exit_events = 1;
  wanted.can_generate_frame_pop_events = wanted.can_generate_monitor_events = 1;
  wanted.can_access_local_variables = wanted.can_suspend = wanted.can_tag_objects = 1;
  wanted.can_redefine_classes = wanted.can_set_native_method_prefix = 1;
  jvmtiEventCallbacks callbacks = allCallbacks();
  return jvmti->AddCapabilities(&wanted) | jvmti->SetEventCallbacks(&callbacks, sizeof callbacks) |
         jvmti->SetEventNotificationMode(JVMTI_ENABLE, JVMTI_EVENT_VM_INIT, nullptr) |
         jvmti->SetEventNotificationMode(JVMTI_ENABLE, JVMTI_EVENT_METHOD_ENTRY, nullptr);
}

NATIVE(jint, entriesDuringInit)(JNIEnv*, jclass) { return entriesDuringInit; }

NATIVE(jint, setMode)(JNIEnv*, jclass, jint mode, jint event, jthread thread) {
  return jvmti->SetEventNotificationMode(static_cast<jvmtiEventMode>(mode), static_cast<jvmtiEvent>(event), thread);
}

NATIVE(jint, setBreakpoint)(JNIEnv* env, jclass, jobject method, jint bci) {
  return jvmti->SetBreakpoint(env->FromReflectedMethod(method), bci);
}

NATIVE(jint, clearBreakpoint)(JNIEnv* env, jclass, jobject method, jint bci) {
  return jvmti->ClearBreakpoint(env->FromReflectedMethod(method), bci);
}

NATIVE(jint, watchCaller)(JNIEnv*, jclass) { return jvmti->NotifyFramePop(nullptr, 1); }
NATIVE(jint, suspend)(JNIEnv*, jclass, jthread thread) { return jvmti->SuspendThread(thread); }
NATIVE(jint, resume)(JNIEnv*, jclass, jthread thread) { return jvmti->ResumeThread(thread); }

// The thread does nothing but enter and leave the raw monitor.
NATIVE(jint, runAgentThread)(JNIEnv*, jclass, jthread thread, jlong monitor) {
  auto body = [](jvmtiEnv*, JNIEnv*, void* id) {
    jvmti->RawMonitorEnter(static_cast<jrawMonitorID>(id));
    jvmti->RawMonitorExit(static_cast<jrawMonitorID>(id));
  };
  return jvmti->RunAgentThread(thread, body, monitorOf(monitor), JVMTI_THREAD_NORM_PRIORITY);
}

NATIVE(jint, redefine)(JNIEnv* env, jclass, jclass klass, jbyteArray file) {
  jbyte* bytes = env->GetByteArrayElements(file, nullptr);
  jvmtiClassDefinition definition{klass, env->GetArrayLength(file), reinterpret_cast<unsigned char*>(bytes)};
  jvmtiError error = jvmti->RedefineClasses(1, &definition);
  env->ReleaseByteArrayElements(file, bytes, JNI_ABORT);
  return error;
}

NATIVE(jobjectArray, reachableInstances)(JNIEnv* env, jclass, jclass klass) {
  static jlong tag = 0;
  tag++;
  jvmtiHeapCallbacks callbacks{};
  callbacks.heap_reference_callback = [](jvmtiHeapReferenceKind, const jvmtiHeapReferenceInfo*, jlong, jlong, jlong,
                                         jlong* objectTag, jlong*, jint, void*) -> jint {
    *objectTag = tag;
    return JVMTI_VISIT_OBJECTS;
  };
  jint count = 0;
  jobject* objects = nullptr;
  jvmti->FollowReferences(0, klass, nullptr, &callbacks, nullptr);
  jvmti->GetObjectsWithTags(1, &tag, &count, &objects, nullptr);
  jobjectArray found = env->NewObjectArray(count, klass, nullptr);
  for (jint i = 0; i < count; i++) env->SetObjectArrayElement(found, i, objects[i]);
  jvmti->Deallocate(reinterpret_cast<unsigned char*>(objects));
  return found;
}

NATIVE(jint, followFromFreedObject)(JNIEnv* env, jclass) {
  jobject object = env->NewByteArray(1);
  jweak weak = env->NewWeakGlobalRef(object);
  env->DeleteLocalRef(object);
  jvmti->ForceGarbageCollection();
  jvmtiHeapCallbacks callbacks{};
  return jvmti->FollowReferences(0, nullptr, weak, &callbacks, nullptr);
}

NATIVE(jint, listLoaderClasses)(JNIEnv*, jclass, jobject loader) {
  jint count = 0;
  jclass* classes = nullptr;
  jvmtiError error = jvmti->GetClassLoaderClasses(loader, &count, &classes);
  jvmti->Deallocate(reinterpret_cast<unsigned char*>(classes));
  return error;
}

// It needs scarce_malloc.cpp.
NATIVE(jint, getNames)(JNIEnv* env, jclass, jobject method, jint failingBytes) {
  auto failMallocOf = reinterpret_cast<void (*)(size_t)>(dlsym(RTLD_DEFAULT, "failMallocOf"));
  jmethodID id = env->FromReflectedMethod(method);
  char* name = nullptr;
  char* signature = nullptr;
  failMallocOf(failingBytes);
  jvmtiError error = jvmti->GetMethodName(id, &name, &signature, nullptr);
  failMallocOf(0);
  if (error != JVMTI_ERROR_NONE) return error;
  return jvmti->Deallocate(reinterpret_cast<unsigned char*>(name)) |
         jvmti->Deallocate(reinterpret_cast<unsigned char*>(signature));
}

NATIVE(jint, setVerbose)(JNIEnv*, jclass, jint flag, jboolean isOn) {
  return jvmti->SetVerboseFlag(static_cast<jvmtiVerboseFlag>(flag), isOn);
}

NATIVE(jlong, createMonitor)(JNIEnv*, jclass) {
  jrawMonitorID monitor = nullptr;
  jvmti->CreateRawMonitor("test", &monitor);
  return reinterpret_cast<jlong>(monitor);
}

NATIVE(jint, destroyMonitor)(JNIEnv*, jclass, jlong id) { return jvmti->DestroyRawMonitor(monitorOf(id)); }
NATIVE(jint, enter)(JNIEnv*, jclass, jlong id) { return jvmti->RawMonitorEnter(monitorOf(id)); }
NATIVE(jint, exit)(JNIEnv*, jclass, jlong id) { return jvmti->RawMonitorExit(monitorOf(id)); }
NATIVE(jint, await)(JNIEnv*, jclass, jlong id, jlong millis) { return jvmti->RawMonitorWait(monitorOf(id), millis); }
NATIVE(jint, notifyOne)(JNIEnv*, jclass, jlong id) { return jvmti->RawMonitorNotify(monitorOf(id)); }
NATIVE(jint, notifyEach)(JNIEnv*, jclass, jlong id) { return jvmti->RawMonitorNotifyAll(monitorOf(id)); }

NATIVE(jint, setPrefixCount)(JNIEnv*, jclass, jint count) {
  const char* prefixes[] = {"first_", "second_"};
  return jvmti->SetNativeMethodPrefixes(count, const_cast<char**>(prefixes));
}

NATIVE(jint, registerAnswer)(JNIEnv* env, jclass, jclass klass) {
  JNINativeMethod method{const_cast<char*>("registered"), const_cast<char*>("()I"), reinterpret_cast<void*>(answer)};
  return env->RegisterNatives(klass, &method, 1);
}

extern "C" JNIEXPORT jint Java_LockEvents_lockedNative(JNIEnv*, jclass) { return answer(); }
extern "C" JNIEXPORT jint Java_NativePrefixes_once(JNIEnv*, jclass) { return 10; }
extern "C" JNIEXPORT jint Java_NativePrefixes_twice(JNIEnv*, jclass) { return 20; }
extern "C" JNIEXPORT jint Java_NativePrefixes_unwrapped(JNIEnv*, jclass) { return 30; }
