// A program that embeds a VM, and runs Probe in it: embedder LIBJVM OPTIONS... -- ARGUMENTS...
// The option handler-before or handler-after gives it a SIGSEGV handler, installed before or after the VM starts.
// With old-kernel, mmap takes every address as a hint, and the lowest that the VM asks for is taken.
// With retry, the options before it must be refused, and those after it are the second attempt.
// With double-free, the program crashes inside malloc once the VM runs.
#include <dlfcn.h>
#include <jni.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <cstdlib>
#include <latch>
#include <map>
#include <span>
#include <string_view>
#include <thread>
#include <vector>

namespace {

constexpr size_t kPageBytes = 4096;
int unknownMapFlags = 0;
void* const guardedPage = mmap(nullptr, kPageBytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

void require(bool condition, const char* claim) {
  if (condition) return;
  std::printf("false: %s\n", claim);
  std::exit(3);
}

template <typename Function>
Function* functionOfVm(const char* libjvm, const char* name) {
  void* library = dlopen(libjvm, RTLD_NOW);
  require(library != nullptr, "libjvm.so loads");
  return reinterpret_cast<Function*>(dlsym(library, name));
}

int onPrint(FILE* /*stream*/, const char* format, va_list arguments) {
  return std::printf("printed: ") + std::vprintf(format, arguments);
}
void onExit(jint status) { std::printf("exit hook: %d\n", status); }
void onAbort() { std::puts("abort hook"); }

void installFaultHandler() {
  struct sigaction action {};
  action.sa_flags = SA_SIGINFO;
  action.sa_sigaction = [](int, siginfo_t* info, void*) {
    require(info->si_addr == guardedPage, "the handler sees only the program's own fault");
    mprotect(guardedPage, kPageBytes, PROT_READ | PROT_WRITE);
  };
  sigaction(SIGSEGV, &action, nullptr);
}

void imitateOldKernel() {
  unknownMapFlags = MAP_FIXED_NOREPLACE;
  void* lowest = reinterpret_cast<void*>(size_t{128} << 20);
  require(mmap(lowest, kPageBytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) == lowest, "the page is free");
}

// The block is too large for malloc's caches, so the check that fails holds the lock.
void freeTwice() {
  void* volatile block = std::malloc(kPageBytes);
  std::free(block);
  std::free(block);  // NOLINT: the crash is wanted.
}

void runProbe(JavaVM* vm, std::span<char*> words) {
  static char ownSignalStack[64 << 10];
  stack_t signalStack{ownSignalStack, 0, sizeof ownSignalStack};
  sigaltstack(&signalStack, nullptr);

  JNIEnv* env = nullptr;
  require(vm->GetEnv(reinterpret_cast<void**>(&env), JNI_VERSION_10) == JNI_EDETACHED, "a new thread is detached");
  require(vm->AttachCurrentThread(reinterpret_cast<void**>(&env), nullptr) == JNI_OK, "it attaches");
  auto count = static_cast<jsize>(words.size());
  jobjectArray arguments = env->NewObjectArray(count, env->FindClass("java/lang/String"), nullptr);
  for (jsize i = 0; i < count; i++) env->SetObjectArrayElement(arguments, i, env->NewStringUTF(words[i]));
  jclass probe = env->FindClass("Probe");
  env->CallStaticVoidMethod(probe, env->GetStaticMethodID(probe, "main", "([Ljava/lang/String;)V"), arguments);
  require(!env->ExceptionCheck(), "main returns");
  require(vm->DetachCurrentThread() == JNI_OK, "it detaches");

  sigaltstack(nullptr, &signalStack);
  require(signalStack.ss_sp == ownSignalStack, "it keeps its signal stack");
}

void destroyBesideDaemon(JavaVM* vm) {
  std::latch isAttached(1), isDestroyed(1);
  std::thread daemon([&] {
    void* env = nullptr;
    require(vm->AttachCurrentThreadAsDaemon(&env, nullptr) == JNI_OK, "a daemon attaches");
    isAttached.count_down();
    isDestroyed.wait();
    require(vm->GetEnv(&env, JNI_VERSION_10) == JNI_OK, "a daemon keeps its environment");
  });
  isAttached.wait();
  require(vm->DestroyJavaVM() == JNI_OK, "the VM ends");
  isDestroyed.count_down();
  daemon.join();
}

}  // namespace

// NOLINTNEXTLINE: replaces the C library's, also for libjvm.so.
extern "C" void* mmap(void* address, size_t bytes, int protection, int flags, int file, off_t offset) noexcept {
  return reinterpret_cast<void*>(syscall(SYS_mmap, address, bytes, protection, flags & ~unknownMapFlags, file, offset));
}

int main(int argc, char** argv) {
  std::setvbuf(stdout, nullptr, _IONBF, 0);
  std::atexit([] { std::puts("atexit ran"); });
  std::map<std::string_view, void*> hooks = {{"vfprintf", reinterpret_cast<void*>(onPrint)},
                                             {"exit", reinterpret_cast<void*>(onExit)},
                                             {"abort", reinterpret_cast<void*>(onAbort)}};
  std::vector<JavaVMOption> options;
  std::string_view handler;
  bool crashes = false;
  JavaVM* vm = nullptr;
  void* env = nullptr;
  auto createVm = [&](JavaVM** created) {
    JavaVMInitArgs arguments{JNI_VERSION_10, static_cast<jint>(options.size()), options.data(), JNI_FALSE};
    return functionOfVm<decltype(JNI_CreateJavaVM)>(argv[1], "JNI_CreateJavaVM")(created, &env, &arguments);
  };

  char** word = argv + 2;
  for (; std::string_view(*word) != "--"; word++) {
    if (std::string_view(*word).starts_with("handler-")) {
      handler = *word;
    } else if (std::string_view(*word) == "old-kernel") {
      imitateOldKernel();
    } else if (std::string_view(*word) == "retry") {
      require(createVm(&vm) == JNI_ERR, "the options are refused");
      options.clear();
    } else if (std::string_view(*word) == "double-free") {
      crashes = true;
    } else {
      options.push_back({*word, hooks[*word]});
    }
  }

  if (handler == "handler-before") installFaultHandler();
  if (createVm(&vm) != JNI_OK) return 2;
  if (handler == "handler-after") installFaultHandler();
  if (crashes) freeTwice();

  auto* list = functionOfVm<decltype(JNI_GetCreatedJavaVMs)>(argv[1], "JNI_GetCreatedJavaVMs");
  JavaVM* other = nullptr;
  jsize count = 0;
  require(createVm(&other) == JNI_EEXIST, "there is no second VM");
  require(list(&other, 1, &count) == JNI_OK && count == 1 && other == vm, "the VM is listed");
  std::thread(runProbe, vm, std::span(word + 1, argv + argc)).join();
  if (!handler.empty()) {
    *static_cast<volatile char*>(guardedPage) = 1;
    std::puts("own fault handled");
  }

  destroyBesideDaemon(vm);
  require(vm->GetEnv(&env, JNI_VERSION_10) == JNI_EDETACHED, "that has detached this thread");
  require(list(&other, 1, &count) == JNI_OK && count == 0, "no VM is listed afterwards");
  std::puts("destroyed");
}
