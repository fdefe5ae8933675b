// Starts the parts of the VM, in the order in which they depend on each other.
#include "libjvm/startup.h"

#include <memory>

#include "gc/collectors.h"
#include "interp/interpreter.h"
#include "jit/deopt/deoptimizer.h"
#include "jit/policy/policy.h"
#include "jit/policy/saved_boot_layer.h"
#include "jit/policy/saved_code.h"
#include "jit/workbench/workbench.h"
#include "launcher/overlay.h"
#include "libjvm/java_home.h"
#include "libjvm/options.h"
#include "libjvm/vm_properties.h"
#include "runtime/base/counters.h"
#include "runtime/base/flag_options.h"
#include "runtime/base/flags.h"
#include "runtime/base/log.h"
#include "runtime/base/machine.h"
#include "runtime/base/text.h"
#include "runtime/code/code_cache.h"
#include "runtime/exec/crash_report.h"
#include "runtime/exec/faults.h"
#include "runtime/exec/thread_life.h"
#include "runtime/library/library.h"
#include "runtime/link/loader.h"
#include "runtime/service/counters/sampler.h"
#include "runtime/service/jvmti/agents.h"
#include "runtime/service/recorder/commands.h"
#include "runtime/thread/threads.h"

namespace moka {
namespace {

// Puts HotSpot's usual first line before the message of a failure.
Checked<> asInitializationError(const Checked<>& step) {
  if (step) return {};
  return Problem{"Error occurred during initialization of VM\n" + step.error().message};
}

std::string_view propertyOrEmpty(const std::string& name) {
  auto found = library::settings().properties.find(name);
  return found != library::settings().properties.end() ? std::string_view(found->second) : "";
}

// The VM's options and the program's arguments, for the crash report.
std::string commandLine() {
  std::string line;
  for (const std::string& argument : library::settings().vmArguments) line += argument + " ";
  return line.append(propertyOrEmpty("sun.java.command"));
}

// Makes the compilation policy and the collector, and checks the files that options name. All of these can still reject
// the options. The heap comes last, because its reservation is never undone.
Checked<> makeCompilersAndHeap() {
  std::unique_ptr<Tiering> policy;
  if (flags::mode != flags::Mode::Interpreted) policy = MOKA_TRY(jit::newPolicy());
  MOKA_TRY(jit::workbench::checkFiles());
  MOKA_TRY(log::openFiles());
  collector = MOKA_TRY(gc::newCollector());
  tiering = policy.release();
  return {};
}

// Sets up everything that must exist before the first class is loaded.
Checked<> initializeRuntime() {
  machine::fitMallocToAddressSpace();
  machine::growMallocHeap();
  if (!code_cache::initialize()) return Problem{"Could not reserve the code cache below 2 GB"};
  prepareCrashReport(commandLine());
  installFaultHandlers();
  interp::initialize();
  jit::initializeDeoptimizer();
  MOKA_TRY(jit::workbench::start());
  return library::install();
}

std::string_view lastNameIn(std::string_view path) { return path.substr(path.rfind('/') + 1); }

// A program is known to the AOT cache by its main class, or by the name of its jar. Its first argument and the names on
// its class path tell its uses apart.
jit::saved_code::Setting aotSetting() {
  jit::saved_code::Setting setting;
  if (std::filesystem::path folder = launcher::userCacheFolder(); !folder.empty())
    setting.defaultFolder = folder / "aot";
  std::string_view command = propertyOrEmpty("sun.java.command");
  setting.program = lastNameIn(takeUntil(command, ' '));
  setting.variant = takeUntil(command, ' ');
  for (std::string_view path = propertyOrEmpty("java.class.path"); !path.empty();)
    setting.variant.append(":").append(lastNameIn(takeUntil(path, ':')));
  for (std::string_view argument : library::settings().vmArguments) {
    if (argument.starts_with("-agent") || argument.starts_with("-javaagent:") || argument.starts_with("-Xrun"))
      setting.agents.emplace_back(takeUntil(argument, '='));
  }
  return setting;
}

// Attaches the calling thread, loads the first classes, and runs the JDK's own start-up code.
Checked<> bootJdk() {
  if (threads::attach(false) == nullptr) return Problem{"Could not set up the main thread"};
  Thread& self = *Thread::current();
  HandleScope scope(self);
  MOKA_TRY(loadBootClasses(self, library::settings().javaHome));
  jit::saved_code::start(aotSetting());
  if (library::startCore(self) && jit::startModulesFromCache(self) && library::startSystem(self))
    return recorder::startStartupRecordings(self);
  if (self.hasException()) return Problem{library::describeThrowable(self.pendingException)};
  return Problem{"The boot layer was not created"};
}

}  // namespace

Checked<> configureVm(const JavaVMInitArgs& arguments) {
  library::settings().javaHome = MOKA_TRY(findJavaHome());
  followJdkUpdate(library::settings().javaHome);
  if (isLoadedAsClient()) flags::TieredStopAtLevel = 1;
  setDefaultProperties();
  MOKA_TRY(applyOptions(arguments));
  return asInitializationError(makeCompilersAndHeap());
}

Checked<> startVm() {
  setPropertiesFromFlags();
  if (tiering != nullptr) counters::compilerThreads.set(flags::CICompilerCount);
  if (flags::PrintFlagsFinal || flags::PrintFlagsWithComments) flags::printAll();
  MOKA_TRY(asInitializationError(initializeRuntime()));
  counters::startSampler();
  MOKA_TRY(asInitializationError(jvmti::loadStartupAgents()));
  return asInitializationError(bootJdk());
}

}  // namespace moka
