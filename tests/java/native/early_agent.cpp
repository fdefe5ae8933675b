// An agent with three environments, of which two ask for events early in the VM's start. Each prints its VMStart, and
// whether it has heard of HashMap, which loads between the early and the usual VMStart.
#include <jvmti.h>

#include <cstdio>
#include <cstring>
#include <string_view>

namespace {

void say(jvmtiEnv* jvmti, const char* what) {
  void* name = nullptr;
  jvmtiPhase phase{};
  jvmti->GetEnvironmentLocalStorage(&name);
  jvmti->GetPhase(&phase);
  std::printf("%s %s in phase %d;", static_cast<char*>(name), what, phase);
  std::fflush(stdout);
}

void onStart(jvmtiEnv* jvmti, JNIEnv* env) {
  jint status = 0;
  bool works = jvmti->GetClassStatus(env->FindClass("java/lang/String"), &status) == JVMTI_ERROR_NONE;
  say(jvmti, works ? "starts" : "fails");
}

// It gives back a copy of each file, so the VM must start from files that it does not trust.
void onClassFile(jvmtiEnv* jvmti, JNIEnv*, jclass, jobject, const char* name, jobject, jint size,
                 const unsigned char* file, jint* newSize, unsigned char** newFile) {
  if (name != nullptr && std::string_view(name) == "java/util/HashMap") say(jvmti, "sees HashMap");
  jvmti->Allocate(size, newFile);
  std::memcpy(*newFile, file, size);
  *newSize = size;
}

jint addEnvironment(JavaVM* vm, const char* name, bool startsEarly, bool hooksEarly) {
  jvmtiEnv* jvmti = nullptr;
  if (vm->GetEnv(reinterpret_cast<void**>(&jvmti), JVMTI_VERSION) != JNI_OK) return JNI_ERR;
  jvmtiCapabilities wanted{};
  wanted.can_generate_all_class_hook_events = 1;
  wanted.can_generate_early_vmstart = startsEarly ? 1 : 0;
  wanted.can_generate_early_class_hook_events = hooksEarly ? 1 : 0;
  jvmtiEventCallbacks callbacks{};
  callbacks.VMStart = onStart;
  callbacks.ClassFileLoadHook = onClassFile;
  if (jvmti->AddCapabilities(&wanted) != JVMTI_ERROR_NONE) return JNI_ERR;
  return jvmti->SetEnvironmentLocalStorage(name) | jvmti->SetEventCallbacks(&callbacks, sizeof callbacks) |
         jvmti->SetEventNotificationMode(JVMTI_ENABLE, JVMTI_EVENT_VM_START, nullptr) |
         jvmti->SetEventNotificationMode(JVMTI_ENABLE, JVMTI_EVENT_CLASS_FILE_LOAD_HOOK, nullptr);
}

}  // namespace

extern "C" JNIEXPORT jint Agent_OnLoad(JavaVM* vm, char*, void*) {
  return addEnvironment(vm, "plain", false, false) | addEnvironment(vm, "hooking", false, true) |
         addEnvironment(vm, "early", true, false);
}
