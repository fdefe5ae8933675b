// The natives of ProfilingAgent.java: a small profiler that uses AsyncGetCallTrace and the JVMTI events for profilers.
#include <dlfcn.h>
#include <jvmti.h>
#include <unistd.h>

#include <atomic>
#include <csignal>
#include <ctime>
#include <map>
#include <mutex>
#include <string>
#include <vector>

namespace {

constexpr int kMostFrames = 48;

struct CallFrame {
  jint bci;
  jmethodID method;
};

struct CallTrace {
  JNIEnv* env;
  jint frameCount;
  CallFrame* frames;
};

struct Sample {
  jint frameCount;
  CallFrame frames[kMostFrames];
};

jvmtiEnv* jvmti = nullptr;
void (*asyncGetCallTrace)(CallTrace*, jint, void*) = nullptr;

JNIEnv* sampledEnv = nullptr;
timer_t timer;
std::vector<Sample> samples;
std::atomic<size_t> sampleCount = 0;

std::mutex mutex;
std::vector<std::string> notes;           // A line for each event.
std::map<const void*, std::string> code;  // The names of the compiled methods, by their addresses.

void note(const std::string& line) {
  std::lock_guard lock(mutex);
  notes.push_back(line);
}

std::string take(char* text) {
  std::string copy = text;
  jvmti->Deallocate(reinterpret_cast<unsigned char*>(text));
  return copy;
}

std::string nameOf(jclass klass) {
  char* signature = nullptr;
  jvmti->GetClassSignature(klass, &signature, nullptr);
  return take(signature);
}

// Such as "LWorkload;crunch", or "unloaded".
std::string nameOf(jmethodID method) {
  char* name = nullptr;
  jclass holder = nullptr;
  if (jvmti->GetMethodDeclaringClass(method, &holder) != JVMTI_ERROR_NONE) return "unloaded";
  jvmti->GetMethodName(method, &name, nullptr, nullptr);
  return nameOf(holder) + take(name);
}

// Each sample sets the timer for the next. A periodic timer would starve the thread on a machine that takes longer than
// the period to deliver a signal. It would then never reach a safepoint, and not even SIGTERM could end the VM.
void scheduleSample() {
  itimerspec once{{0, 0}, {0, 100'000}};
  timer_settime(timer, 0, &once, nullptr);
}

void onSignal(int /*signal*/, siginfo_t* /*info*/, void* context) {
  Sample& sample = samples[sampleCount++];
  CallTrace trace{sampledEnv, 0, sample.frames};
  asyncGetCallTrace(&trace, kMostFrames, context);
  sample.frameCount = trace.frameCount;
  if (sampleCount < samples.size()) scheduleSample();
}

void onLoad(jvmtiEnv* /*env*/, jmethodID method, jint bytes, const void* start, jint count,
            const jvmtiAddrLocationMap* locations, const void* /*info*/) {
  bool isSound = bytes > 0;
  for (jint i = 0; i < count; i++) {
    isSound &=
        locations[i].start_address > start && locations[i].start_address <= static_cast<const char*>(start) + bytes;
  }
  std::string name = nameOf(method);
  note((isSound ? "load " : "unsound ") + name);
  std::lock_guard lock(mutex);
  code[start] = name;
}

void onUnload(jvmtiEnv* /*env*/, jmethodID /*method*/, const void* start) {
  std::lock_guard lock(mutex);
  notes.push_back("unload " + code[start]);
  code.erase(start);
}

void onStub(jvmtiEnv* /*env*/, const char* name, const void* start, jint bytes) {
  if (start != nullptr && bytes > 0) note(std::string("stub ") + name);
}

void onAllocation(jvmtiEnv* /*env*/, JNIEnv* jni, jthread /*thread*/, jobject object, jclass klass, jlong bytes) {
  jni->NewByteArray(100);  // What a callback allocates is not sampled.
  if (jni->IsInstanceOf(object, klass) == JNI_TRUE) note("allocation " + nameOf(klass) + " " + std::to_string(bytes));
}

void onExhaustion(jvmtiEnv* /*env*/, JNIEnv* /*jni*/, jint kinds, const void* /*reserved*/, const char* message) {
  note("exhausted " + std::to_string(kinds) + " " + message);
}

jstring joined(JNIEnv* jni, const std::vector<std::string>& lines) {
  std::string text;
  for (const std::string& line : lines) text += line + "\n";
  return jni->NewStringUTF(text.c_str());
}

}  // namespace

extern "C" {

JNIEXPORT jint JNI_OnLoad(JavaVM* vm, void* /*reserved*/) {
  asyncGetCallTrace = reinterpret_cast<decltype(asyncGetCallTrace)>(dlsym(RTLD_DEFAULT, "AsyncGetCallTrace"));
  if (asyncGetCallTrace == nullptr || vm->GetEnv(reinterpret_cast<void**>(&jvmti), JVMTI_VERSION_11) != JNI_OK) {
    return JNI_ERR;
  }
  jvmtiCapabilities wanted{};
  wanted.can_generate_compiled_method_load_events = 1;
  wanted.can_generate_sampled_object_alloc_events = 1;
  wanted.can_generate_resource_exhaustion_heap_events = 1;
  wanted.can_generate_resource_exhaustion_threads_events = 1;
  jvmtiEventCallbacks callbacks{};
  callbacks.CompiledMethodLoad = onLoad;
  callbacks.CompiledMethodUnload = onUnload;
  callbacks.DynamicCodeGenerated = onStub;
  callbacks.SampledObjectAlloc = onAllocation;
  callbacks.ResourceExhausted = onExhaustion;
  jvmti->SetEventCallbacks(&callbacks, sizeof callbacks);
  return jvmti->AddCapabilities(&wanted) == JVMTI_ERROR_NONE ? JNI_VERSION_10 : JNI_ERR;
}

JNIEXPORT jint Java_ProfilingAgent_enable(JNIEnv* /*jni*/, jclass /*klass*/, jint event, jboolean isOn) {
  return jvmti->SetEventNotificationMode(isOn == JNI_TRUE ? JVMTI_ENABLE : JVMTI_DISABLE, jvmtiEvent(event), nullptr);
}

JNIEXPORT jint Java_ProfilingAgent_replay(JNIEnv* /*jni*/, jclass /*klass*/, jint event) {
  return jvmti->GenerateEvents(jvmtiEvent(event));
}

JNIEXPORT jint Java_ProfilingAgent_setSamplingInterval(JNIEnv* /*jni*/, jclass /*klass*/, jint bytes) {
  return jvmti->SetHeapSamplingInterval(bytes);
}

JNIEXPORT jstring Java_ProfilingAgent_takeNotes(JNIEnv* jni, jclass /*klass*/) {
  std::vector<std::string> taken;
  {
    std::lock_guard lock(mutex);
    taken.swap(notes);
  }
  return joined(jni, taken);
}

// Interrupts the calling thread every 100 microseconds, until it has that many samples.
JNIEXPORT void Java_ProfilingAgent_startSampling(JNIEnv* jni, jclass /*klass*/, jint count) {
  sampledEnv = jni;
  samples.resize(count);
  sampleCount = 0;
  struct sigaction action {};
  action.sa_sigaction = onSignal;
  action.sa_flags = SA_SIGINFO | SA_RESTART;
  sigaction(SIGPROF, &action, nullptr);
  sigevent event{};
  event.sigev_notify = SIGEV_THREAD_ID;
  event.sigev_signo = SIGPROF;
  event._sigev_un._tid = gettid();
  timer_create(CLOCK_MONOTONIC, &event, &timer);
  scheduleSample();
}

JNIEXPORT jboolean Java_ProfilingAgent_hasAllSamples(JNIEnv* /*jni*/, jclass /*klass*/) {
  return sampleCount == samples.size() ? JNI_TRUE : JNI_FALSE;
}

// A line for each sample: the code of its failure, or else its frames as "NAME@BCI", youngest first.
JNIEXPORT jstring Java_ProfilingAgent_stopSampling(JNIEnv* jni, jclass /*klass*/) {
  timer_delete(timer);
  std::map<jmethodID, std::string> names;
  std::vector<std::string> lines;
  for (const Sample& sample : samples) {
    std::string& line = lines.emplace_back(sample.frameCount > 0 ? "" : std::to_string(sample.frameCount));
    for (jint i = 0; i < sample.frameCount; i++) {
      auto [bci, method] = sample.frames[i];
      if (!names.contains(method)) names[method] = nameOf(method);
      line += names[method] + "@" + std::to_string(bci) + " ";
    }
  }
  return joined(jni, lines);
}

}  // extern "C"
