// Times dispatch, allocation and collection in an embedded VM, and compilation in whole processes. Options for the
// embedded VM, such as -Xint, go in JAVA_TOOL_OPTIONS.

#include <benchmark/benchmark.h>
#include <dlfcn.h>
#include <jni.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <fstream>
#include <string>

namespace {

constexpr int kOperations = 1'000'000;

JNIEnv* startVm() {
  std::string home;
  std::getline(std::ifstream(MOKA_HOME_FILE), home);
  void* library = dlopen((home + "/lib/server/libjvm.so").c_str(), RTLD_NOW | RTLD_GLOBAL);
  if (library == nullptr) return nullptr;
  auto* create = reinterpret_cast<decltype(&JNI_CreateJavaVM)>(dlsym(library, "JNI_CreateJavaVM"));
  std::string classPath = "-Djava.class.path=" MOKA_WORKLOADS;
  JavaVMOption option{classPath.data(), nullptr};
  JavaVMInitArgs arguments{JNI_VERSION_10, 1, &option, JNI_FALSE};
  JavaVM* vm = nullptr;
  void* env = nullptr;
  return create(&vm, &env, &arguments) == JNI_OK ? static_cast<JNIEnv*>(env) : nullptr;
}

void workload(benchmark::State& state, const char* name) {
  static JNIEnv* env = startVm();
  jclass workloads = env != nullptr ? env->FindClass("Workloads") : nullptr;
  if (workloads == nullptr) return state.SkipWithError("cannot start the VM with the workloads");
  jmethodID method = env->GetStaticMethodID(workloads, name, "(I)I");
  while (state.KeepRunning()) benchmark::DoNotOptimize(env->CallStaticIntMethod(workloads, method, kOperations));
  state.SetItemsProcessed(state.iterations() * kOperations);
}

// The difference between -Xcomp and -Xint is the time to compile every method that start-up calls.
void startUp(benchmark::State& state, const char* mode) {
  const char* arguments[] = {MOKA_LAUNCHER, mode, "-cp", MOKA_WORKLOADS, "Workloads", nullptr};
  while (state.KeepRunning()) {
    pid_t child = 0;
    int status = 1;
    if (posix_spawn(&child, arguments[0], nullptr, nullptr, const_cast<char**>(arguments), environ) == 0) {
      waitpid(child, &status, 0);
    }
    if (status != 0) return state.SkipWithError("the VM failed");
  }
}

BENCHMARK_CAPTURE(startUp, interpreted, "-Xint")->UseRealTime();
BENCHMARK_CAPTURE(startUp, compiled, "-Xcomp")->UseRealTime();
BENCHMARK_CAPTURE(workload, dispatch, "dispatch");
BENCHMARK_CAPTURE(workload, allocate, "allocate");
BENCHMARK_CAPTURE(workload, collect, "collect");

}  // namespace
