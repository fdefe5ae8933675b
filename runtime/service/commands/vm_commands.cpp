// The diagnostic commands that describe the VM as a whole, its flags and its threads.
#include <fmt/chrono.h>
#include <fmt/format.h>
#include <sys/utsname.h>
#include <unistd.h>

#include <fstream>
#include <sstream>

#include "runtime/base/flag_options.h"
#include "runtime/base/log.h"
#include "runtime/base/machine.h"
#include "runtime/library/library.h"
#include "runtime/service/commands/java_access.h"
#include "runtime/service/management/thread_dump.h"
#include "runtime/service/management/vm_options.h"

namespace moka::commands {
namespace {

std::string property(const std::string& name, std::string_view ifAbsent = "") {
  auto found = library::settings().properties.find(name);
  return found != library::settings().properties.end() ? found->second : std::string(ifAbsent);
}

Checked<> printVersion(Invocation& call) {
  std::string version = property("java.vm.version");
  call.print("{} version {}\nJDK {}\n", property("java.vm.name"), version, version.substr(0, version.find('+')));
  return {};
}

Checked<> printUptime(Invocation& call) {
  if (call.isOn("-date")) {
    timespec now{};
    clock_gettime(CLOCK_REALTIME, &now);
    call.print("{0:%FT%T}.{1:03}{0:%z}: ", fmt::localtime(now.tv_sec), now.tv_nsec / 1'000'000);
  }
  call.print("{:.3f} s\n", static_cast<double>(log::uptimeNanos()) / 1e9);
  return {};
}

Checked<> printFlags(Invocation& call) {
  std::lock_guard lock(library::management::flagsMutex);
  if (call.isOn("-all")) {
    call.output = flags::describeAll();
    return {};
  }
  std::map<std::string_view, std::string> sorted;
  for (const flags::Flag& flag : flags::all()) {
    if (flag.origin() != flags::Origin::Default) sorted[flag.name] = flag.asOption();
  }
  for (const auto& [name, option] : sorted) call.print("{} ", option);
  call.print("\n");
  return {};
}

Checked<> setFlag(Invocation& call) {
  return library::management::changeFlag(call.self, call.text("flag name"), call.text("string value"),
                                         call.isFromBean ? flags::Origin::Management : flags::Origin::Attach);
}

Checked<> printCommandLine(Invocation& call) {
  call.print("VM Arguments:\n");
  const std::vector<std::string>& arguments = library::settings().vmArguments;
  if (!arguments.empty()) call.print("jvm_args: {} \n", fmt::join(arguments, " "));
  call.print("java_command: {}\njava_class_path (initial): {}\nLauncher Type: {}\n",
             property("sun.java.command", "<unknown>"), property("java.class.path"),
             property("sun.java.launcher", "generic"));
  return {};
}

Checked<> printProperties(Invocation& call) {
  call.output = MOKA_TRY(storedSystemProperties(call.self));
  return {};
}

Checked<> printMappings(Invocation& call) {
  std::ostringstream text;
  text << std::ifstream("/proc/self/maps").rdbuf();
  call.output = text.str();
  return {};
}

Checked<> printInfo(Invocation& call) {
  utsname system{};
  uname(&system);
  call.print("Process {} on {} {} {}, with {} processors and {}M of memory\n", getpid(), system.sysname, system.release,
             system.machine, machine::processorCount(), machine::memoryBytes() >> 20);
  for (const char* part :
       {"VM.version", "VM.uptime", "VM.command_line", "VM.flags", "GC.heap_info", "Compiler.codecache"}) {
    call.print("\n{}:\n", part);
    MOKA_TRY(execute(call.self, part, call.isFromBean, call.output));
  }
  return {};
}

Checked<> printThreads(Invocation& call) {
  call.output = library::threadDump(call.self, {.withSynchronizers = call.isOn("-l"), .isExtended = call.isOn("-e")});
  return {};
}

const Subscription kCommands(tableIsBeingFilled, [](Table& table) {
  table.add({.name = "VM.version", .description = "Print the versions of the VM and the JDK.", .run = printVersion});
  table.add({.name = "VM.uptime",
             .description = "Print how long the VM has run.",
             .run = printUptime,
             .parameters = {option("-date", Type::Boolean, "Put the date first", "false")}});
  table.add({.name = "VM.flags",
             .description = "Print the flags that do not have their default values.",
             .run = printFlags,
             .parameters = {option("-all", Type::Boolean, "Print every flag, with its origin", "false")}});
  table.add({.name = "VM.set_flag",
             .description = "Change a manageable flag.",
             .run = setFlag,
             .parameters = {argument("flag name", Type::String, "The flag, without -XX:"),
                            optionalArgument("string value", Type::String, "Its new value")},
             .permission = Permission::Control});
  table.add({.name = "VM.command_line", .description = "Print how the VM was started.", .run = printCommandLine});
  table.add({.name = "VM.system_properties",
             .description = "Print the system properties.",
             .run = printProperties,
             .permission = Permission::ReadProperties,
             .runsJava = true});
  table.add({.name = "VM.dynlibs",
             .description = "Print the process's memory mappings, and so its libraries.",
             .run = printMappings});
  table.add({.name = "VM.info", .description = "Print a summary of the VM and its machine.", .run = printInfo});
  table.add({.name = "Thread.print",
             .description = "Print each thread's stack and locks, and any deadlock.",
             .run = printThreads,
             .parameters = {option("-l", Type::Boolean, "Also list the java.util.concurrent locks", "false"),
                            option("-e", Type::Boolean, "Also say how much each thread has allocated", "false")},
             .impact = "Medium: it stops all threads, and -l costs a full collection."});
});

}  // namespace
}  // namespace moka::commands
