#include "libjvm/startup.h"

#include <memory>

#include "gc/collectors.h"
#include "interp/interpreter.h"
#include "jit/deopt/deoptimizer.h"
#include "jit/policy/policy.h"
#include "jit/workbench/workbench.h"
#include "libjvm/java_home.h"
#include "libjvm/options.h"
#include "libjvm/vm_properties.h"
#include "runtime/base/counters.h"
#include "runtime/base/flag_options.h"
#include "runtime/base/flags.h"
#include "runtime/base/log.h"
#include "runtime/base/machine.h"
#include "runtime/code/code_cache.h"
#include "runtime/exec/crash_report.h"
#include "runtime/exec/faults.h"
#include "runtime/exec/thread_life.h"
#include "runtime/library/library.h"
#include "runtime/link/loader.h"
#include "runtime/thread/threads.h"

namespace moka {
namespace {

std::string asInitializationError(const std::string& failure) {
  return failure.empty() ? "" : "Error occurred during initialization of VM\n" + failure;
}

std::string commandLine() {
  std::string line;
  for (const std::string& argument : library::settings().vmArguments) line += argument + " ";
  auto command = library::settings().properties.find("sun.java.command");
  return command != library::settings().properties.end() ? line + command->second : line;
}

// The checks that need more than the flags. The heap comes last, since it is kept once it has been reserved.
std::string makeCompilersAndHeap() {
  std::string failure;
  std::unique_ptr<Tiering> policy(flags::mode != flags::Mode::Interpreted ? jit::newPolicy(failure) : nullptr);
  if (failure.empty()) failure = jit::workbench::checkFiles();
  if (failure.empty()) failure = log::openFiles();
  if (failure.empty()) collector = gc::newCollector(failure);
  if (failure.empty()) tiering = policy.release();
  return failure;
}

std::string initializeMachine() {
  machine::fitMallocToAddressSpace();
  if (!code_cache::initialize()) return "Could not reserve the code cache below 2 GB";
  prepareCrashReport(commandLine());
  installFaultHandlers();
  interp::initialize();
  jit::initializeDeoptimizer();
  std::string failure = jit::workbench::start();
  return failure.empty() ? library::install() : failure;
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

std::string configureVm(const JavaVMInitArgs& arguments) {
  library::settings().javaHome = findJavaHome();
  std::string failure = checkJdk(library::settings().javaHome);
  if (!failure.empty()) return failure;
  followJdkUpdate(library::settings().javaHome);
  if (isLoadedAsClient()) flags::TieredStopAtLevel = 1;
  setDefaultProperties();
  if (Checked<> applied = applyOptions(arguments); !applied) return applied.error().message;
  return asInitializationError(makeCompilersAndHeap());
}

std::string startVm() {
  setPropertiesFromFlags();
  if (tiering != nullptr) counters::compilerThreads.set(flags::CICompilerCount);
  if (flags::PrintFlagsFinal || flags::PrintFlagsWithComments) flags::printAll();
  std::string failure = initializeMachine();
  return asInitializationError(failure.empty() ? bootJdk() : failure);
}

}  // namespace moka
