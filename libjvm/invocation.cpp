// The JNI invocation interface: creating and destroying the VM, and attaching native threads to it.
#include <cstdio>
#include <string>

#include "jit/policy/compile_the_world.h"
#include "libjvm/options.h"
#include "libjvm/startup.h"
#include "runtime/base/flags.h"
#include "runtime/base/host.h"
#include "runtime/exec/thread_life.h"
#include "runtime/library/jni/jni_support.h"
#include "runtime/library/library.h"
#include "runtime/service/jvmti/environment.h"
#include "runtime/thread/threads.h"

namespace moka {
namespace {

// A process can run only one VM, and only once. If a start fails because of its options, the phase goes back to
// NotStarted, and the program may try again.
enum class Phase { NotStarted, Starting, Running, Ended };
std::atomic<Phase> phase = Phase::NotStarted;

// Whether threads may attach. Agents start while JNI_CreateJavaVM has not yet returned, and may already attach theirs.
bool isRunning() { return phase == Phase::Running || (phase == Phase::Starting && jvmti::phase == JVMTI_PHASE_LIVE); }

// The first fields of JDK 1.1's initialisation arguments. The launcher still passes this structure to
// JNI_GetDefaultJavaVMInitArgs, to ask how large it should make the main thread's stack.
struct LegacyInitArgs {
  jint version;
  char** properties;
  jint checkSource;
  jint nativeStackSize;
  jint javaStackSize;
};

// Whether arguments of this JNI version have today's layout, and not that of JDK 1.1.
bool hasOptionList(jint version) { return version != JNI_VERSION_1_1 && jni::isSupportedVersion(version); }

// Installs the functions that an embedding program passes as the options "vfprintf", "exit" and "abort".
void takeHooks(const JavaVMInitArgs& arguments) {
  for (const JavaVMOption& option : std::span(arguments.options, arguments.nOptions)) {
    auto take = [&]<typename Hook>(std::string_view name, Hook& hook) {
      if (name == option.optionString) hook = reinterpret_cast<Hook>(option.extraInfo);
    };
    take("vfprintf", host::vfprintfHook);
    take("exit", host::exitHook);
    take("abort", host::abortHook);
  }
}

void forgetHooks() {
  host::vfprintfHook = nullptr;
  host::exitHook = nullptr;
  host::abortHook = nullptr;
}

template <bool IsDaemon>
jint attachCurrentThread(JavaVM* /*vm*/, void** env, void* attachArguments) {
  if (phase == Phase::Ended) return JNI_ERR;
  if (Thread::current() == nullptr) {
    if (!isRunning()) return JNI_ERR;
    auto* arguments = static_cast<JavaVMAttachArgs*>(attachArguments);
    JavaVMAttachArgs wanted =
        arguments != nullptr && hasOptionList(arguments->version) ? *arguments : JavaVMAttachArgs{};
    if (threads::attach(IsDaemon) == nullptr) return JNI_ENOMEM;
    Thread& self = *Thread::current();
    if (!library::createThreadObject(self, wanted.name, jni::handleOf(wanted.group))) {
      self.pendingException = nullptr;
      threads::detach(self);
      return JNI_ERR;
    }
    becomeSafe(self);
  }
  *env = jni::envOf(*Thread::current());
  return JNI_OK;
}

jint detachCurrentThread(JavaVM* /*vm*/) {
  Thread* self = Thread::current();
  if (self == nullptr || !isRunning()) return JNI_OK;
  if (self->stack.lastFrame != nullptr) return JNI_ERR;  // Java methods are on its stack.
  becomeRunning(*self);
  threads::detach(*self);
  return JNI_OK;
}

// Only this thread counts as detached once the VM has ended. A daemon keeps its JNIEnv, and blocks if it uses it,
// because one that is refused may end the process with an error, as the debugger's agent does.
thread_local bool hasDestroyedVm = false;

jint getEnv(JavaVM* /*vm*/, void** env, jint version) {
  *env = nullptr;
  if (jvmti::isJvmtiVersion(version) && (jvmti::phase == JVMTI_PHASE_ONLOAD || Thread::current() != nullptr)) {
    return jvmti::newEnvironment(version, env);
  }
  if (Thread::current() == nullptr || hasDestroyedVm) return JNI_EDETACHED;
  if (!jni::isSupportedVersion(version)) return JNI_EVERSION;
  *env = jni::envOf(*Thread::current());
  return JNI_OK;
}

jint destroyJavaVm(JavaVM* vm) {
  char name[] = "DestroyJavaVM";
  JavaVMAttachArgs arguments{JNI_VERSION_10, name, nullptr};
  void* env = nullptr;
  if (phase != Phase::Running || attachCurrentThread<false>(vm, &env, &arguments) != JNI_OK) return JNI_ERR;
  Thread& self = *Thread::current();
  becomeRunning(self);
  library::shutDown(self);
  phase = Phase::Ended;
  hasDestroyedVm = true;
  // Daemon threads must run no more Java code. Statics are never destroyed, so the world stays stopped.
  static StopTheWorld forEver(self);
  return JNI_OK;
}

// Runs -XX:CompileTheWorld. That happens inside JNI_CreateJavaVM, before the launcher would ask for a main class.
[[noreturn]] void compileTheWorldAndExit(Thread& self) {
  int status = jit::compileTheWorld(self);
  library::shutDown(self);
  library::exitProcess(status);
}

const JNIInvokeInterface_ kInvokeInterface = {nullptr,
                                              nullptr,
                                              nullptr,
                                              destroyJavaVm,
                                              attachCurrentThread<false>,
                                              detachCurrentThread,
                                              getEnv,
                                              attachCurrentThread<true>};
JavaVM theVm{&kInvokeInterface};

}  // namespace
}  // namespace moka

using namespace moka;

JNIEXPORT jint JNICALL JNI_GetDefaultJavaVMInitArgs(void* arguments) {
  auto* legacy = static_cast<LegacyInitArgs*>(arguments);
  if (legacy->version == JNI_VERSION_1_1) legacy->javaStackSize = static_cast<jint>(flags::ThreadStackSize * 1024);
  return hasOptionList(legacy->version) ? JNI_OK : JNI_EVERSION;
}

JNIEXPORT jint JNICALL JNI_CreateJavaVM(JavaVM** vm, void** env, void* initArguments) {
  auto* arguments = static_cast<JavaVMInitArgs*>(initArguments);
  if (!hasOptionList(arguments->version)) return JNI_EVERSION;
  if (Phase found = Phase::NotStarted; !phase.compare_exchange_strong(found, Phase::Starting)) {
    return found == Phase::Ended ? JNI_ERR : JNI_EEXIST;
  }

  takeHooks(*arguments);
  if (Checked<> configured = configureVm(*arguments); !configured) {
    host::print(stderr, configured.error().message + "\n");
    forgetOptions();
    forgetHooks();
    phase = Phase::NotStarted;
    return JNI_ERR;
  }
  library::settings().javaVm = &theVm;
  if (Checked<> started = startVm(); !started) {
    host::print(stderr, started.error().message + "\n");
    if (Thread::current() != nullptr) {  // Java threads may be running, and only an exit stops them.
      if (host::abortHook != nullptr) host::abortHook();
      library::exitProcess(1);
    }
    phase = Phase::Ended;
    return JNI_ERR;
  }
  phase = Phase::Running;
  *vm = &theVm;
  if (!flags::CompileTheWorld.empty()) compileTheWorldAndExit(*Thread::current());
  *env = jni::envOf(*Thread::current());
  becomeSafe(*Thread::current());
  return JNI_OK;
}

JNIEXPORT jint JNICALL JNI_GetCreatedJavaVMs(JavaVM** vms, jsize capacity, jsize* count) {
  bool exists = isRunning();
  if (exists && capacity > 0) *vms = &theVm;
  if (count != nullptr) *count = exists ? 1 : 0;
  return JNI_OK;
}
