// An agent for loading into a running VM. It prints a line for each thing that happens to it.
#include <jvmti.h>

#include <cstdio>
#include <string>

namespace {

void say(const std::string& line) {
  std::puts(line.c_str());
  std::fflush(stdout);
}

}  // namespace

// It fails if its option is "refuse".
extern "C" JNIEXPORT jint Agent_OnAttach(JavaVM* vm, char* options, void*) {
  constexpr jint kRefusal = 7;
  if (std::string(options) == "refuse") return kRefusal;
  jvmtiEnv* jvmti = nullptr;
  if (vm->GetEnv(reinterpret_cast<void**>(&jvmti), JVMTI_VERSION) != JNI_OK) return JNI_ERR;
  jvmtiPhase phase{};
  jvmtiCapabilities potential{};
  jvmti->GetPhase(&phase);
  jvmti->GetPotentialCapabilities(&potential);
  say(std::string("attached ") + options + (phase == JVMTI_PHASE_LIVE ? " live" : "") +
      (potential.can_tag_objects ? " tags" : "") + (potential.can_generate_breakpoint_events ? " breakpoints" : ""));
  jvmtiEventCallbacks callbacks{};
  callbacks.DataDumpRequest = [](jvmtiEnv*) { say("dump"); };
  callbacks.VMDeath = [](jvmtiEnv*, JNIEnv*) { say("death"); };
  return jvmti->SetEventCallbacks(&callbacks, sizeof callbacks) |
         jvmti->SetEventNotificationMode(JVMTI_ENABLE, JVMTI_EVENT_DATA_DUMP_REQUEST, nullptr) |
         jvmti->SetEventNotificationMode(JVMTI_ENABLE, JVMTI_EVENT_VM_DEATH, nullptr);
}

extern "C" JNIEXPORT void Agent_OnUnload(JavaVM*) { say("unloaded"); }
