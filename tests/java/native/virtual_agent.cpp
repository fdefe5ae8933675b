// The agent and natives of VirtualThreadAgent.java. It is built with JDK 17's jvmti.h, and so uses the numbers that the
// specification gives the newer capability, events and functions.
#include <jvmti.h>

#include <atomic>
#include <cstdint>
#include <cstring>
#include <string>

namespace {

constexpr int kVirtualThreadsBit = 44;
constexpr int kVirtualThreadStart = 87, kVirtualThreadEnd = 88;

jvmtiEnv* jvmti = nullptr;
std::atomic<int> counts[kVirtualThreadEnd + 1];
std::atomic<int> mistakes = 0;

std::string nameOf(jmethodID method) {
  char* name = nullptr;
  jvmti->GetMethodName(method, &name, nullptr, nullptr);
  std::string text = name;
  jvmti->Deallocate(reinterpret_cast<unsigned char*>(name));
  return text;
}

// Each event must be about the current thread, and that must still have the storage that it got at its start.
void count(JNIEnv* env, jthread thread, int event) {
  jthread current = nullptr;
  void* storage = nullptr;
  jint hash = 0;
  jvmti->GetCurrentThread(&current);
  jvmti->GetObjectHashCode(thread, &hash);
  auto* expected = reinterpret_cast<void*>(intptr_t{hash});
  if (event == kVirtualThreadStart) jvmti->SetThreadLocalStorage(nullptr, expected);
  jvmti->GetThreadLocalStorage(thread, &storage);
  if (!env->IsSameObject(current, thread) || storage != expected) mistakes++;
  counts[event]++;
}

template <int kEvent>
void onThreadEvent(jvmtiEnv*, JNIEnv* env, jthread thread) {
  count(env, thread, kEvent);
}

void onEntry(jvmtiEnv*, JNIEnv* env, jthread thread, jmethodID method) {
  if (nameOf(method) == "marked") count(env, thread, JVMTI_EVENT_METHOD_ENTRY);
  if (nameOf(method) == "doYield") mistakes++;  // It would have no exit.
}

void onWaited(jvmtiEnv*, JNIEnv* env, jthread thread, jobject, jboolean) {
  count(env, thread, JVMTI_EVENT_MONITOR_WAITED);
}

void onFramePop(jvmtiEnv*, JNIEnv* env, jthread thread, jmethodID method, jboolean) {
  if (nameOf(method) != "work") mistakes++;
  count(env, thread, JVMTI_EVENT_FRAME_POP);
}

}  // namespace

#define NATIVE(Result, name) extern "C" JNIEXPORT Result Java_VirtualThreadAgent_##name

extern "C" JNIEXPORT jint Agent_OnLoad(JavaVM* vm, char*, void*) {
  if (vm->GetEnv(reinterpret_cast<void**>(&jvmti), JVMTI_VERSION) != JNI_OK) return JNI_ERR;
  jvmtiCapabilities wanted{};
  uint64_t newer = uint64_t{1} << kVirtualThreadsBit;
  std::memcpy(&wanted, &newer, sizeof newer);
  wanted.can_generate_frame_pop_events = wanted.can_generate_method_entry_events = 1;
  wanted.can_access_local_variables = wanted.can_suspend = wanted.can_get_thread_cpu_time = 1;
  wanted.can_get_owned_monitor_info = wanted.can_get_current_contended_monitor = wanted.can_generate_monitor_events = 1;
  struct {
    jvmtiEventCallbacks older;
    jvmtiEventThreadStart start;
    jvmtiEventThreadEnd end;
  } callbacks{{}, onThreadEvent<kVirtualThreadStart>, onThreadEvent<kVirtualThreadEnd>};
  callbacks.older.MethodEntry = onEntry;
  callbacks.older.MonitorWaited = onWaited;
  callbacks.older.FramePop = onFramePop;
  return jvmti->AddCapabilities(&wanted) | jvmti->SetEventCallbacks(&callbacks.older, sizeof callbacks);
}

extern "C" JNIEXPORT jint Agent_OnAttach(JavaVM*, char*, void*) { return JNI_OK; }

NATIVE(jint, count)(JNIEnv*, jclass, jint event) { return counts[event]; }
NATIVE(jint, mistakes)(JNIEnv*, jclass) { return mistakes; }

NATIVE(jint, version)(JNIEnv*, jclass) {
  jint version = 0;
  jvmti->GetVersionNumber(&version);
  return (version & JVMTI_VERSION_MASK_MAJOR) >> JVMTI_VERSION_SHIFT_MAJOR;
}

NATIVE(jint, state)(JNIEnv*, jclass, jthread thread) {
  jvmtiStackInfo* stack = nullptr;
  jint state = -1;
  jvmti->GetThreadState(thread, &state);
  jvmti->GetThreadListStackTraces(1, &thread, 1, &stack);
  if (stack->state != state) mistakes++;
  jvmti->Deallocate(reinterpret_cast<unsigned char*>(stack));
  return state;
}

// The depth of the youngest frame of work(), or -1.
NATIVE(jint, depthOfWork)(JNIEnv*, jclass, jthread thread) {
  jvmtiFrameInfo frames[64];
  jint count = 0;
  jvmti->GetStackTrace(thread, 0, std::size(frames), frames, &count);
  for (jint depth = 0; depth < count; depth++) {
    if (nameOf(frames[depth].method) == "work") return depth;
  }
  return -1;
}

// Null if there is an error.
NATIVE(jobject, local)(JNIEnv*, jclass, jthread thread, jint depth, jint slot) {
  jobject value = nullptr;
  jvmti->GetLocalObject(thread, depth, slot, &value);
  return value;
}

NATIVE(jint, ownedMonitors)(JNIEnv*, jclass, jthread thread) {
  jint count = -1;
  jobject* monitors = nullptr;
  jvmti->GetOwnedMonitorInfo(thread, &count, &monitors);
  jvmti->Deallocate(reinterpret_cast<unsigned char*>(monitors));
  return count;
}

NATIVE(jobject, contendedMonitor)(JNIEnv*, jclass, jthread thread) {
  jobject monitor = nullptr;
  jvmti->GetCurrentContendedMonitor(thread, &monitor);
  return monitor;
}

// The others return an error's number.
NATIVE(jint, waitOnRawMonitor)(JNIEnv*, jclass) {
  jrawMonitorID monitor = nullptr;
  jvmti->CreateRawMonitor("test", &monitor);
  jvmti->RawMonitorEnter(monitor);
  jvmtiError error = jvmti->RawMonitorWait(monitor, 0);
  jvmti->DestroyRawMonitor(monitor);
  return error;
}

NATIVE(jint, enable)(JNIEnv*, jclass, jthread thread, jint event) {
  return jvmti->SetEventNotificationMode(JVMTI_ENABLE, static_cast<jvmtiEvent>(event), thread);
}

NATIVE(jint, suspend)(JNIEnv*, jclass, jthread thread) { return jvmti->SuspendThread(thread); }
NATIVE(jint, resume)(JNIEnv*, jclass, jthread thread) { return jvmti->ResumeThread(thread); }
NATIVE(jint, watchFrame)(JNIEnv*, jclass, jthread thread, jint depth) { return jvmti->NotifyFramePop(thread, depth); }

NATIVE(jint, clearWatches)(JNIEnv*, jclass, jthread thread) {
  return reinterpret_cast<jvmtiError (*)(jvmtiEnv*, jthread)>(jvmti->functions->reserved67)(jvmti, thread);
}

NATIVE(jint, setAllSuspended)(JNIEnv*, jclass, jboolean suspends, jthread except) {
  void* function = suspends ? jvmti->functions->reserved118 : jvmti->functions->reserved119;
  return reinterpret_cast<jvmtiError (*)(jvmtiEnv*, jint, const jthread*)>(function)(jvmti, except != nullptr, &except);
}

NATIVE(jint, readCpuTime)(JNIEnv*, jclass, jthread thread) {
  jlong nanos = 0;
  return jvmti->GetThreadCpuTime(thread, &nanos);
}
