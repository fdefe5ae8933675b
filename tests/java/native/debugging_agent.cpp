// The agent and natives of DebuggingAgent.java. Each native gives its findings as text, or else an error's number.
#include <jvmti.h>

#include <string>

namespace {

jvmtiEnv* jvmti = nullptr;
std::string notes;  // Only one thread has events enabled.

std::string nameOf(jmethodID method) {
  char* name = nullptr;
  if (method == nullptr || jvmti->GetMethodName(method, &name, nullptr, nullptr) != JVMTI_ERROR_NONE) return "none";
  std::string text = name;
  jvmti->Deallocate(reinterpret_cast<unsigned char*>(name));
  return text;
}

std::string namesOf(const jvmtiFrameInfo* frames, jint count) {
  std::string text;
  for (jint i = 0; i < count; i++) text += (i > 0 ? " " : "") + nameOf(frames[i].method);
  return text;
}

jstring textOrError(JNIEnv* env, jvmtiError error, const std::string& text) {
  return env->NewStringUTF((error == JVMTI_ERROR_NONE ? text : "error " + std::to_string(error)).c_str());
}

void onException(jvmtiEnv*, JNIEnv*, jthread, jmethodID method, jlocation, jobject, jmethodID catcher, jlocation) {
  notes += "throw " + nameOf(method) + ">" + nameOf(catcher) + ";";
}

void onCatch(jvmtiEnv*, JNIEnv*, jthread, jmethodID method, jlocation, jobject) {
  notes += "catch " + nameOf(method) + ";";
}

void onFramePop(jvmtiEnv*, JNIEnv*, jthread, jmethodID method, jboolean isByException) {
  notes += (isByException ? "unwind " : "pop ") + nameOf(method) + ";";
}

void onRead(jvmtiEnv*, JNIEnv*, jthread, jmethodID method, jlocation, jclass, jobject, jfieldID) {
  notes += "read " + nameOf(method) + ";";
}

void onWrite(jvmtiEnv*, JNIEnv*, jthread, jmethodID method, jlocation, jclass, jobject, jfieldID, char type,
             jvalue value) {
  notes += "write " + nameOf(method) + " " + type + std::to_string(value.i) + ";";
}

}  // namespace

#define NATIVE(Result, name) extern "C" JNIEXPORT Result Java_DebuggingAgent_##name

extern "C" JNIEXPORT jint Agent_OnLoad(JavaVM* vm, char*, void*) {
  if (vm->GetEnv(reinterpret_cast<void**>(&jvmti), JVMTI_VERSION) != JNI_OK) return JNI_ERR;
  jvmtiCapabilities wanted{};
  wanted.can_generate_exception_events = wanted.can_generate_frame_pop_events = 1;
  wanted.can_generate_field_access_events = wanted.can_generate_field_modification_events = 1;
  wanted.can_access_local_variables = wanted.can_suspend = wanted.can_get_thread_cpu_time = 1;
  jvmtiEventCallbacks callbacks{};
  callbacks.Exception = onException;
  callbacks.ExceptionCatch = onCatch;
  callbacks.FramePop = onFramePop;
  callbacks.FieldAccess = onRead;
  callbacks.FieldModification = onWrite;
  return jvmti->AddCapabilities(&wanted) | jvmti->SetEventCallbacks(&callbacks, sizeof callbacks);
}

NATIVE(jint, enable)(JNIEnv*, jclass, jthread thread, jint event, jboolean isOn) {
  return jvmti->SetEventNotificationMode(isOn ? JVMTI_ENABLE : JVMTI_DISABLE, static_cast<jvmtiEvent>(event), thread);
}

NATIVE(jstring, takeNotes)(JNIEnv* env, jclass) {
  jstring text = env->NewStringUTF(notes.c_str());
  notes.clear();
  return text;
}

NATIVE(jstring, trace)(JNIEnv* env, jclass, jthread thread, jint start) {
  jvmtiFrameInfo frames[3];
  jint count = 0;
  jvmtiError error = jvmti->GetStackTrace(thread, start, 3, frames, &count);
  return textOrError(env, error, namesOf(frames, count));
}

// The thread's state and top two frames, from the traces of all threads or from a list of one.
NATIVE(jstring, traceAmong)(JNIEnv* env, jclass, jthread thread, jboolean all) {
  jvmtiStackInfo* stacks = nullptr;
  jint count = 1;
  jvmtiError error =
      all ? jvmti->GetAllStackTraces(2, &stacks, &count) : jvmti->GetThreadListStackTraces(1, &thread, 2, &stacks);
  std::string text;
  for (jint i = 0; error == JVMTI_ERROR_NONE && i < count; i++) {
    if (env->IsSameObject(stacks[i].thread, thread))
      text += std::to_string(stacks[i].state) + " " + namesOf(stacks[i].frame_buffer, stacks[i].frame_count);
  }
  jvmti->Deallocate(reinterpret_cast<unsigned char*>(stacks));
  return textOrError(env, error, text);
}

NATIVE(jint, state)(JNIEnv*, jclass, jthread thread) {
  jint state = -1;
  jvmti->GetThreadState(thread, &state);
  return state;
}

NATIVE(jint, setSuspended)(JNIEnv*, jclass, jthread thread, jboolean suspends) {
  return suspends ? jvmti->SuspendThread(thread) : jvmti->ResumeThread(thread);
}

NATIVE(jlong, cpuNanos)(JNIEnv*, jclass, jthread thread) {
  jlong nanos = -1;
  jvmti->GetThreadCpuTime(thread, &nanos);
  return nanos;
}

NATIVE(jstring, intLocal)(JNIEnv* env, jclass, jint depth, jint slot) {
  jint value = 0;
  jvmtiError error = jvmti->GetLocalInt(nullptr, depth, slot, &value);
  return textOrError(env, error, std::to_string(value));
}

NATIVE(jint, watchCaller)(JNIEnv*, jclass, jboolean wanted) { return wanted ? jvmti->NotifyFramePop(nullptr, 1) : 0; }

NATIVE(void, watchAndIncrement)(JNIEnv* env, jclass klass) {
  jfieldID field = env->GetStaticFieldID(klass, "watched", "I");
  jvmti->SetFieldAccessWatch(klass, field);
  jvmti->SetFieldModificationWatch(klass, field);
  env->SetStaticIntField(klass, field, env->GetStaticIntField(klass, field) + 1);
  jvmti->ClearFieldAccessWatch(klass, field);
  jvmti->ClearFieldModificationWatch(klass, field);
}
