#include "libjvm/options.h"

#include <fmt/core.h>

#include <cstdio>
#include <optional>

#include "jit/policy/compile_the_world.h"
#include "libjvm/foreign_flags.h"
#include "libjvm/option_sources.h"
#include "libjvm/unheeded_options.h"
#include "runtime/base/flag_table.h"
#include "runtime/base/heap_flags.h"
#include "runtime/base/host.h"
#include "runtime/base/log.h"
#include "runtime/base/process_flags.h"
#include "runtime/base/text.h"
#include "runtime/base/workbench_flags.h"
#include "runtime/library/library.h"
#include "runtime/link/boot_image.h"
#include "runtime/object/compile_commands.h"

namespace moka {
namespace {

using flags::Outcome;
using library::settings;

struct SizeOption {
  std::string_view prefix;
  std::string_view flag;
  size_t unit;
  std::string_view meaning;
};

constexpr SizeOption kSizeOptions[] = {
    {"-Xmx", "MaxHeapSize", 1, "maximum heap size"},
    {"-Xms", "InitialHeapSize", 1, "initial heap size"},
    {"-Xmn", "NewSize", 1, "young generation size"},
    {"-Xmaxjitcodesize", "ReservedCodeCacheSize", 1, "maximum code cache size"},
    {"-Xss", "ThreadStackSize", 1024, "thread stack size"},
};

// The JDK reads these as properties. One that may repeat is numbered from zero.
struct ModuleOption {
  std::string_view prefix;
  std::string_view property;
  bool repeats;
};

constexpr ModuleOption kModuleOptions[] = {
    {"--add-modules=", "jdk.module.addmods", true},
    {"--add-opens=", "jdk.module.addopens", true},
    {"--add-exports=", "jdk.module.addexports", true},
    {"--add-reads=", "jdk.module.addreads", true},
    {"--patch-module=", "jdk.module.patch", true},
    {"--enable-native-access=", "jdk.module.enable.native.access", true},
    {"--module-path=", "jdk.module.path", false},
    {"--upgrade-module-path=", "jdk.module.upgrade.path", false},
    {"--limit-modules=", "jdk.module.limitmods", false},
};

struct Synonym {
  std::string_view option;  // If it ends in ':' or '=', the rest is carried over.
  std::string_view meaning;
};

constexpr Synonym kSynonyms[] = {
    {"-Xbatch", "-XX:-BackgroundCompilation"},
    {"-Xrs", "-XX:+ReduceSignalUsage"},
    {"-Xnoclassgc", "-XX:-ClassUnloading"},
    {"-Xcheck:jni", "-XX:+CheckJNICalls"},
    {"-noverify", "-Xverify:none"},
    {"-Xverify", "-Xverify:all"},
    {"-Xfuture", "-Xverify:all"},
    {"-Xlog", "-Xlog:all"},
    {"-verbose", "-verbose:class"},
    {"-verbose:class", "-Xlog:class+load,class+unload"},
    {"-verbose:gc", "-Xlog:gc"},
    {"-XX:ActiveProcessorCount=-1", "-XX:ActiveProcessorCount=0"},
    {"-XX:+UseParNewGC", "-XX:+UseParallelGC"},
    {"-XX:-UseParNewGC", "-XX:-UseParallelGC"},
    {"-XX:-UseCompiler", "-Xint"},
    {"-XX:+PrintFlagsInitial", "-XX:+PrintFlagsFinal"},
    {"-XX:+ManagementServer", "-Dcom.sun.management"},
    {"-XX:+DumpPerfMapAtExit", "-XX:+PerfMap"},
    {"-XX:+AbortVMOnCompilationFailure", "-XX:+AbortOnBailout"},
    {"-XX:+AlwaysTenure", "-XX:MaxTenuringThreshold=0"},
    {"-XX:+NeverTenure", "-XX:MaxTenuringThreshold=16"},
    {"-XX:+VerifyBeforeGC", "-XX:+VerifyHeap"},
    {"-XX:+VerifyAfterGC", "-XX:+VerifyHeap"},
    {"-XX:+ErrorFileToStderr", "-XX:ErrorFile=/dev/null"},
};

// Options that ask for what the VM does anyway.
constexpr std::string_view kWithoutEffect[] = {"-Xshare:off", "-Xshare:auto", "-Xdebug", "-Xnoagent",
                                               "vfprintf",    "abort",        "exit"};
constexpr std::string_view kUnheeded[] = {"-verbose:jni", "-verbose:module", "-Xprof", "--illegal-access="};
constexpr std::string_view kUnheededPrefixes[] = {"-Xmaxf", "-Xminf"};

constexpr std::string_view kUnsupported[] = {"-agentlib:", "-agentpath:",      "-javaagent:",       "-Xrun",
                                             "-Xshare:",   "-Xbootclasspath:", "-Xbootclasspath/p:"};

UnheededOptions unheeded;
std::string gcLogFile;  // Of -Xloggc.

std::optional<std::string_view> after(std::string_view option, std::string_view prefix) {
  return option.starts_with(prefix) ? std::optional(option.substr(prefix.size())) : std::nullopt;
}

// What follows `known` in the option, which for most must be nothing.
std::optional<std::string_view> match(std::string_view option, std::string_view known) {
  return option == known || known.ends_with('=') || known.ends_with(':') ? after(option, known) : std::nullopt;
}

Outcome invalid(std::string message) { return {Outcome::Invalid, std::move(message)}; }
Outcome unsupported(std::string_view option) {
  return invalid(fmt::format("Moka does not support the option {}", option));
}

Outcome addCompileCommands(std::string_view lines) {
  while (!lines.empty()) {
    std::string_view line = takeUntil(lines, '\n');
    std::string error = compile_commands::add(line);
    if (!error.empty()) return invalid(fmt::format("Invalid CompileCommand '{}': {}", line, error));
  }
  return {};
}

// A list of methods, or of whole classes as in p/C.
Outcome addCompileOnly(std::string_view list) {
  std::string commands;
  while (!list.empty()) {
    std::string_view item = takeUntil(list, ',');
    bool lacksClass = item.starts_with('.') || item.starts_with("::");
    bool lacksMethod = item.find_first_of(".:") == item.npos;
    commands += fmt::format("compileonly,{}{}{}\n", lacksClass ? "*" : "", item, lacksMethod ? ".*" : "");
  }
  return addCompileCommands(commands);
}

Outcome applyFlag(std::string_view setting) {
  if (auto list = after(setting, "CompileOnly=")) return addCompileOnly(*list);
  if (auto command = after(setting, "CompileCommand=")) return addCompileCommands(*command);
  if (auto path = after(setting, "CompileCommandFile=")) {
    std::string text;
    std::string error = readTextFile(std::string(*path), text);
    return error.empty() ? addCompileCommands(text) : invalid(error);
  }
  for (std::string_view share : {"MaxRAM", "MinRAM", "InitialRAM"}) {
    auto text = after(setting, fmt::format("{}Fraction=", share));
    if (size_t parts = 0; text && flags::parseSize(*text, parts) && parts > 0) {
      return flags::set(fmt::format("{}Percentage={}", share, 100.0 / static_cast<double>(parts)));
    }
  }

  bool turnsOff = setting.starts_with('-');
  std::string_view body = setting.substr(turnsOff || setting.starts_with('+') ? 1 : 0);
  std::string name(body.substr(0, body.find_first_of("=:")));
  Outcome outcome = flags::set(setting);
  const flags::Flag* flag = flags::find(name);
  if (flag == nullptr || flag->role != flags::Flag::Role::Obeyed) {
    ForeignFlag kind = classifyForeignFlag(name);
    if (kind == ForeignFlag::Refused && !turnsOff) return unsupported(fmt::format("-XX:{}", setting));
    if (flag == nullptr && kind != ForeignFlag::Unknown) outcome = {};
  }
  if (outcome.kind == Outcome::Ok) unheeded.noteFlag(name, setting);
  return outcome;
}

Outcome applyLogOption(std::string_view setting) {
  if (setting == "help") {
    host::print(stdout, log::help());
    library::exitProcess(0);
  }
  std::string error = log::configure(setting);
  return error.empty() ? Outcome() : invalid(fmt::format("Invalid -Xlog option '-Xlog:{}': {}", setting, error));
}

// What the options from before -Xlog ask for together, in whatever order they come.
Outcome applyOldGcLog() {
  if (!flags::PrintGC && !flags::PrintGCDetails && gcLogFile.empty()) return {};
  std::string output = gcLogFile.empty() ? "" : fmt::format(":file=\"{}\"", gcLogFile);
  return applyLogOption((flags::PrintGCDetails ? "gc*" : "gc") + output);
}

void setProperty(std::string_view setting) {
  std::string key(takeUntil(setting, '='));
  if (key == "sun.boot.library.path") {
    settings().properties[key] += fmt::format(":{}", setting);  // The JDK's own libraries must still be found.
  } else {
    settings().properties[key] = setting;
  }
}

void addModuleProperty(const ModuleOption& option, std::string_view value) {
  std::string key(option.property);
  for (int n = 0; option.repeats && (n == 0 || settings().properties.contains(key)); n++) {
    key = fmt::format("{}.{}", option.property, n);
  }
  settings().properties[key] = value;
}

bool applyAssertionOption(std::string_view option) {
  std::string_view name = option.substr(0, option.find(':'));
  if (option == "-esa" || option == "-enablesystemassertions" || option == "-dsa" ||
      option == "-disablesystemassertions") {
    settings().systemAssertions = option[1] == 'e';
  } else if (name != "-ea" && name != "-enableassertions" && name != "-da" && name != "-disableassertions") {
    return false;
  } else if (name == option) {
    settings().userAssertions = option[1] == 'e';
  } else {
    std::string_view target = option.substr(name.size() + 1);
    bool isPackage = target.ends_with("...");
    if (isPackage) target.remove_suffix(3);
    settings().assertionSwitches.push_back({std::string(target), isPackage, option[1] == 'e'});
  }
  return true;
}

bool isUnheeded(std::string_view option) {
  return std::ranges::any_of(kUnheeded, [&](std::string_view known) { return match(option, known).has_value(); }) ||
         std::ranges::any_of(kUnheededPrefixes, [&](std::string_view prefix) { return option.starts_with(prefix); });
}

bool applyPlainOption(std::string_view option) {
  if (option == "-Xint") {
    flags::mode = flags::Mode::Interpreted;
  } else if (option == "-Xmixed") {
    flags::mode = flags::Mode::Mixed;
  } else if (option == "-Xcomp") {
    flags::mode = flags::Mode::Compiled;
  } else if (option == "-Xverify:all" || option == "-Xverify:remote" || option == "-Xverify:none") {
    flags::set(option == "-Xverify:all" ? "+BytecodeVerificationLocal" : "-BytecodeVerificationLocal");
    flags::set(option != "-Xverify:none" ? "+BytecodeVerificationRemote" : "-BytecodeVerificationRemote");
  } else if (option == "--enable-preview") {
    flags::previewEnabled = true;
  } else if (option == "-Xinternalversion") {
    host::print(stdout, fmt::format("{} ({})\n", settings().properties["java.vm.name"],
                                    settings().properties["java.vm.version"]));
    library::exitProcess(0);
  } else if (auto file = after(option, "-Xloggc:")) {
    gcLogFile = *file;
  } else if (isUnheeded(option)) {
    unheeded.add(option);
  } else if (auto path = after(option, "-Xbootclasspath/a:")) {
    std::string& all = settings().properties["jdk.boot.class.path.append"];
    all += fmt::format("{}{}", all.empty() ? "" : ":", *path);
    boot_image::appendPath(*path);
  } else {
    return false;
  }
  return true;
}

Outcome applyOption(std::string_view option) {
  for (const Synonym& row : kSynonyms) {
    if (auto rest = match(option, row.option)) return applyOption(fmt::format("{}{}", row.meaning, *rest));
  }
  for (std::string_view known : kWithoutEffect) {
    if (match(option, known)) return {};
  }
  if (auto setting = after(option, "-XX:")) return applyFlag(*setting);
  if (auto property = after(option, "-D")) {
    setProperty(*property);
    return {};
  }
  if (auto setting = after(option, "-Xlog:")) return applyLogOption(*setting);
  if (auto names = after(option, "-verbose:"); names && names->find(',') != names->npos) {
    Outcome outcome;
    while (outcome.kind == Outcome::Ok && !names->empty()) {
      outcome = applyOption(fmt::format("-verbose:{}", takeUntil(*names, ',')));
    }
    return outcome;
  }
  for (const SizeOption& row : kSizeOptions) {
    auto text = after(option, row.prefix);
    if (!text) continue;
    size_t size = 0;
    if (!flags::parseSize(*text, size)) return invalid(fmt::format("Invalid {}: {}", row.meaning, option));
    return flags::set(fmt::format("{}={}", row.flag, (size + row.unit - 1) / row.unit));
  }
  for (std::string_view prefix : kUnsupported) {
    if (option.starts_with(prefix)) return unsupported(option);
  }
  if (auto patch = after(option, "--patch-module=")) {
    std::string_view module = takeUntil(*patch, '=');
    boot_image::patchModule(module, *patch);
  }
  for (const ModuleOption& row : kModuleOptions) {
    if (auto value = after(option, row.prefix)) {
      addModuleProperty(row, *value);
      return {};
    }
  }
  if (applyPlainOption(option) || applyAssertionOption(option)) return {};
  return {Outcome::Unknown, fmt::format("Unrecognized option: {}", option)};
}

// The launcher's own properties are no arguments of the user.
bool isUserArgument(std::string_view option) {
  return option.starts_with('-') && !option.starts_with("-Djava.class.path=") &&
         !option.starts_with("-Dsun.java.command=") && !option.starts_with("-Dsun.java.launcher");
}

}  // namespace

std::string applyOptions(const JavaVMInitArgs& arguments) {
  std::vector<std::string> options;
  if (std::string error = gatherOptions(arguments, options); !error.empty()) return error;

  // -XX:+IgnoreUnrecognizedVMOptions also covers the options before it.
  std::string firstUnknown;
  for (const std::string& option : options) {
    Outcome outcome = applyOption(option);
    if (outcome.kind == Outcome::Invalid) return outcome.message;
    if (firstUnknown.empty()) firstUnknown = outcome.message;
    if (isUserArgument(option)) settings().vmArguments.push_back(option);
  }
  if (!firstUnknown.empty() && !flags::IgnoreUnrecognizedVMOptions && !arguments.ignoreUnrecognized)
    return firstUnknown;

  Outcome outcome = applyOldGcLog();
  if (outcome.kind == Outcome::Ok) outcome = flags::finish();
  if (outcome.kind != Outcome::Ok) return outcome.message;
  if (flags::wasSet("CompileTheWorld")) {
    if (flags::CompileTheWorld.empty()) return "-XX:CompileTheWorld needs a module or a jar";
    if (flags::mode == flags::Mode::Interpreted)
      return "-XX:CompileTheWorld needs a compiler, and the options allow none";
    if (!jit::namesJar(flags::CompileTheWorld)) applyOption(fmt::format("--add-modules={}", flags::CompileTheWorld));
  }
  if (library::wantsManagementAgent()) applyOption("--add-modules=jdk.management.agent");
  unheeded.warn();
  host::print(stdout, compile_commands::echo());
  if (flags::PrintCommandLineFlags) flags::printSet();
  return "";
}

void forgetOptions() {
  flags::reset();
  log::reset();
  compile_commands::reset();
  boot_image::forgetPaths();
  settings() = {};
  unheeded = {};
  gcLogFile.clear();
}

}  // namespace moka
