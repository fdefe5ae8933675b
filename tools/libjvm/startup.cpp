#include "tools/libjvm/startup.h"

#include <dlfcn.h>
#include <fmt/core.h>

#include <filesystem>

#include "gc/collectors.h"
#include "interp/interpreter.h"
#include "jit/deopt/deoptimizer.h"
#include "jit/policy/policy.h"
#include "jit/workbench/workbench.h"
#include "runtime/base/flags.h"
#include "runtime/code/code_cache.h"
#include "runtime/library/library.h"
#include "runtime/link/loader.h"
#include "runtime/thread/faults.h"
#include "runtime/thread/threads.h"
#include "tools/launcher/jdk_release.h"
#include "tools/libjvm/options.h"

namespace moka {
namespace {

namespace fs = std::filesystem;

// As it was opened: resolving links would lead out of an overlay.
fs::path libraryHolding(const void* address) {
  Dl_info info{};
  return address != nullptr && dladdr(address, &info) != 0 ? info.dli_fname : "";
}

fs::path ourFolder() { return libraryHolding(reinterpret_cast<void*>(libraryHolding)).parent_path(); }

// We are in HOME/lib/server or HOME/lib/client, unless a stock launcher was told to load us from elsewhere.
std::string findJavaHome() {
  fs::path ours = ourFolder().parent_path().parent_path();
  fs::path launchers = libraryHolding(dlsym(RTLD_DEFAULT, "JLI_Launch")).parent_path().parent_path();
  std::error_code ignored;
  for (const fs::path& home : {ours, launchers}) {
    if (!home.empty() && fs::exists(home / "lib/modules", ignored))
      return fs::absolute(home, ignored).lexically_normal();
  }
  return "";
}

std::string checkJdk(const std::string& home) {
  if (home.empty()) return "Moka's libjvm.so is not in a JDK; use the home that `moka --print-home` prints.";
  std::string fault = launcher::faultOfRelease(home);
  return fault.empty() ? "" : fmt::format("Moka needs OpenJDK 17, and cannot use {}: {}.", home, fault);
}

std::string initializeMachine() {
  if (!code_cache::initialize()) return "Could not reserve the code cache below 2 GB";
  std::string failure;
  collector = gc::newCollector(failure);
  if (collector == nullptr) return failure;
  installFaultHandlers();
  interp::initialize();
  jit::initializeDeoptimizer();
  if (flags::mode != flags::Mode::Interpreted) tiering = jit::newPolicy(failure);
  if (failure.empty()) failure = jit::workbench::start();
  if (!failure.empty()) return failure;
  return library::install();
}

std::string bootJdk() {
  if (threads::attach(false) == nullptr) return "Could not set up the main thread";
  Thread& self = *Thread::current();
  HandleScope scope(self);
  if (std::string failure = loadBootClasses(self, library::settings().javaHome); !failure.empty()) return failure;
  if (library::boot(self)) return "";
  return self.hasException() ? library::describeThrowable(self.pendingException) : "The boot layer was not created";
}

}  // namespace

std::string startVm(const JavaVMInitArgs& arguments) {
  library::settings().javaHome = findJavaHome();
  std::string failure = checkJdk(library::settings().javaHome);
  if (ourFolder().filename() == "client") flags::TieredStopAtLevel = 1;
  if (failure.empty()) failure = applyOptions(arguments);
  if (!failure.empty()) return failure;

  failure = initializeMachine();
  if (flags::PrintFlagsFinal) flags::printAll();
  if (failure.empty()) failure = bootJdk();
  return failure.empty() ? "" : "Error occurred during initialization of VM\n" + failure;
}

}  // namespace moka
