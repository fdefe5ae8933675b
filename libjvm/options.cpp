// Applies each option of the command line. Tables hold the options that follow a pattern, and applyOption() tries them
// in turn.
#include "libjvm/options.h"

#include <fmt/core.h>

#include <cstdio>
#include <optional>

#include "jit/policy/compile_the_world.h"
#include "libjvm/foreign_flags.h"
#include "libjvm/option_sources.h"
#include "libjvm/unheeded_options.h"
#include "runtime/base/flag_options.h"
#include "runtime/base/flag_rules.h"
#include "runtime/base/flag_table.h"
#include "runtime/base/flags.h"
#include "runtime/base/host.h"
#include "runtime/base/jdk.h"
#include "runtime/base/log.h"
#include "runtime/base/problem.h"
#include "runtime/base/text.h"
#include "runtime/code/code_positions.h"
#include "runtime/library/library.h"
#include "runtime/link/boot_image.h"
#include "runtime/link/finalizable.h"
#include "runtime/object/compile_commands.h"
#include "runtime/service/jvmti/agents.h"
#include "runtime/service/recorder/commands.h"

namespace moka {
namespace {

using library::settings;

// An option such as -Xmx512m, which sets a flag to a size. The flag counts in multiples of `unit` bytes, and `meaning`
// names it in an error.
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

// An option of the module system, which the JDK reads as a system property. If the option may be repeated, each use
// gets a property of its own, numbered from zero.
struct ModuleOption {
  std::string_view prefix;
  std::string_view property;
  bool repeats;
  Releases releases = kAll;
  std::string_view choices = "";  // The values that it may have, separated by spaces. Empty if the JDK checks them.
};

constexpr ModuleOption kAddModules = {"--add-modules=", "jdk.module.addmods", true};
constexpr ModuleOption kModuleOptions[] = {
    kAddModules,
    {"--add-opens=", "jdk.module.addopens", true},
    {"--add-exports=", "jdk.module.addexports", true},
    {"--add-reads=", "jdk.module.addreads", true},
    {"--patch-module=", "jdk.module.patch", true},
    {"--enable-native-access=", "jdk.module.enable.native.access", true},
    {"--module-path=", "jdk.module.path", false},
    {"--upgrade-module-path=", "jdk.module.upgrade.path", false},
    {"--limit-modules=", "jdk.module.limitmods", false},
    {"--illegal-native-access=", "jdk.module.illegal.native.access", false, since(25)},
    {"--sun-misc-unsafe-memory-access=", "sun.misc.unsafe.memory.access", false, since(25), "allow warn debug deny"},
};

// An option that is another way to write `meaning`.
struct Synonym {
  std::string_view option;  // If it ends in ':' or '=', what follows that is appended to `meaning`.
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
    {"-XX:StartFlightRecording", "-XX:StartFlightRecording="},
    {"-XX:StartFlightRecording:", "-XX:StartFlightRecording="},
    {"-XX:+ErrorFileToStderr", "-XX:ErrorFile=/dev/null"},
};

// Options that are accepted silently. They ask for what the VM does anyway, or are hooks that invocation.cpp has taken.
constexpr std::string_view kWithoutEffect[] = {"-Xshare:off", "-Xshare:auto", "-Xdebug", "-Xnoagent",
                                               "vfprintf",    "abort",        "exit"};
// Options that are accepted with a warning, and have no effect.
constexpr std::string_view kUnheeded[] = {"-verbose:jni", "-verbose:module", "-Xprof", "--illegal-access="};
constexpr std::string_view kUnheededPrefixes[] = {"-Xmaxf", "-Xminf"};

// The starts of options that are refused, since the program might go wrong if they were ignored.
constexpr std::string_view kUnsupported[] = {"-Xshare:", "-Xbootclasspath:", "-Xbootclasspath/p:", "-XX:AOTMode=on",
                                             "-XX:AOTMode=create"};

UnheededOptions unheeded;
std::string gcLogFile;  // The file that -Xloggc names.
// The errors about options that nothing here knows. They wait until all options have been seen, because
// -XX:+IgnoreUnrecognizedVMOptions also covers the options before it.
std::vector<Problem> unrecognized;

// The rest of the option, if it starts with the prefix.
std::optional<std::string_view> textAfter(std::string_view option, std::string_view prefix) {
  return option.starts_with(prefix) ? std::optional(option.substr(prefix.size())) : std::nullopt;
}

// Matches an option against an entry of a table. An entry that ends in '=' or ':' is a prefix, and the rest of the
// option is returned. Any other entry must be the whole option.
std::optional<std::string_view> matchOption(std::string_view option, std::string_view known) {
  return option == known || known.ends_with('=') || known.ends_with(':') ? textAfter(option, known) : std::nullopt;
}

Problem unsupported(std::string_view option) { return problem("Moka does not support the option {}", option); }

Checked<> addCompileCommands(std::string_view lines) {
  while (!lines.empty()) {
    std::string_view line = takeUntil(lines, '\n');
    Checked<> added = compile_commands::add(line);
    if (!added) return problem("Invalid CompileCommand '{}': {}", line, added.error().message);
  }
  return {};
}

// Turns -XX:CompileOnly into "compileonly" commands. Each item of its list is a method, or a whole class such as p/C.
Checked<> addCompileOnly(std::string_view list) {
  std::string commands;
  while (!list.empty()) {
    std::string_view item = takeUntil(list, ',');
    bool lacksClass = item.starts_with('.') || item.starts_with("::");
    bool lacksMethod = item.find_first_of(".:") == item.npos;
    commands += fmt::format("compileonly,{}{}{}\n", lacksClass ? "*" : "", item, lacksMethod ? ".*" : "");
  }
  return addCompileCommands(commands);
}

Checked<> addRecording(std::string_view options) {
  Checked<> added = recorder::addStartupRecording(options);
  if (!added) return problem("Invalid -XX:StartFlightRecording={}: {}", options, added.error().message);
  return {};
}

// Applies what follows "-XX:".
Checked<> applyFlag(std::string_view setting) {
  if (auto options = textAfter(setting, "StartFlightRecording=")) return addRecording(*options);
  if (setting == "+DebugNonSafepoints") CodePositions::areWanted = true;
  if (auto list = textAfter(setting, "CompileOnly=")) return addCompileOnly(*list);
  if (auto command = textAfter(setting, "CompileCommand=")) return addCompileCommands(*command);
  if (auto path = textAfter(setting, "CompileCommandFile=")) {
    return addCompileCommands(MOKA_TRY(readTextFile(std::string(*path))));
  }
  // MaxRAMFraction=4 is an older way to write MaxRAMPercentage=25, and likewise for the other two.
  for (std::string_view share : {"MaxRAM", "MinRAM", "InitialRAM"}) {
    auto text = textAfter(setting, fmt::format("{}Fraction=", share));
    size_t parts = text ? flags::parseSize(*text).value_or(0) : 0;
    if (parts > 0) return flags::set(fmt::format("{}Percentage={}", share, 100.0 / static_cast<double>(parts)));
  }

  bool turnsOff = setting.starts_with('-');
  std::string_view body = setting.substr(turnsOff || setting.starts_with('+') ? 1 : 0);
  std::string name(body.substr(0, body.find_first_of("=:")));
  const flags::Flag* flag = flags::find(name);
  bool isObeyed = flag != nullptr && flag->is(flags::kObeyed);
  ForeignFlag kind = isObeyed ? ForeignFlag::Unknown : classifyForeignFlag(name);
  if (kind == ForeignFlag::Refused && !turnsOff) return unsupported(fmt::format("-XX:{}", setting));
  // A flag that only HotSpot has is accepted with any value, and has nothing to set.
  if (flag != nullptr || kind == ForeignFlag::Unknown) {
    Checked<> result = flags::set(setting);
    if (!result) {
      // The name may be known and still be unrecognized as written, as in -XX:UseAVX:2.
      if (flags::find(body.substr(0, body.find('='))) != nullptr) return result;
      unrecognized.push_back(result.error());
      return {};
    }
  }
  unheeded.noteFlag(name, setting);
  return {};
}

Checked<> applyLogOption(std::string_view setting) {
  if (setting == "help") {
    host::print(stdout, log::help());
    library::exitProcess(0);
  }
  Checked<> configured = log::configure(setting);
  if (!configured) return problem("Invalid -Xlog option '-Xlog:{}': {}", setting, configured.error().message);
  return {};
}

// Translates -XX:+PrintGC, -XX:+PrintGCDetails and -Xloggc into one -Xlog setting. This runs after all options, since
// these combine in whatever order they come.
Checked<> applyOldGcLog() {
  if (!flags::PrintGC && !flags::PrintGCDetails && gcLogFile.empty()) return {};
  std::string output = gcLogFile.empty() ? "" : fmt::format(":file=\"{}\"", gcLogFile);
  return applyLogOption((flags::PrintGCDetails ? "gc*" : "gc") + output);
}

// Applies what follows "-D".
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

// Applies -ea, -da, -esa, -dsa or one of their long forms. Returns false for any other option.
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
  return std::ranges::any_of(kUnheeded,
                             [&](std::string_view known) { return matchOption(option, known).has_value(); }) ||
         std::ranges::any_of(kUnheededPrefixes, [&](std::string_view prefix) { return option.starts_with(prefix); });
}

void setSwitch(std::string_view name, bool isOn) {
  flags::Flag& flag = *flags::find(name);
  flag.assign(isOn);
  flag.setBy = flags::Origin::CommandLine;
}

// Applies one of the options that fit no table and cannot fail. Returns false for any other option.
bool applyPlainOption(std::string_view option) {
  if (option == "-Xint") {
    flags::mode = flags::Mode::Interpreted;
  } else if (option == "-Xmixed") {
    flags::mode = flags::Mode::Mixed;
  } else if (option == "-Xcomp") {
    flags::mode = flags::Mode::Compiled;
  } else if (option == "-Xverify:all" || option == "-Xverify:remote" || option == "-Xverify:none") {
    setSwitch("BytecodeVerificationLocal", option == "-Xverify:all");
    setSwitch("BytecodeVerificationRemote", option != "-Xverify:none");
  } else if (option == "--enable-preview") {
    flags::previewEnabled = true;
  } else if (option == "--finalization=enabled" || option == "--finalization=disabled") {
    isFinalizationEnabled = option.ends_with("enabled");
  } else if (option == "-Xinternalversion") {
    host::print(stdout, fmt::format("{} ({})\n", settings().properties["java.vm.name"],
                                    settings().properties["java.vm.version"]));
    library::exitProcess(0);
  } else if (auto file = textAfter(option, "-Xloggc:")) {
    gcLogFile = *file;
  } else if (isUnheeded(option)) {
    unheeded.add(option);
  } else if (auto path = textAfter(option, "-Xbootclasspath/a:")) {
    library::appendBootClassPath(*path);
  } else {
    return false;
  }
  return true;
}

// Notes the agent that an option such as -agentlib:NAME=OPTIONS names. Returns false for any other option.
bool applyAgentOption(std::string_view option) {
  jvmti::Agent agent;
  std::optional<std::string_view> rest;
  if ((rest = textAfter(option, "-javaagent:"))) {
    agent.library = "instrument";
  } else if ((rest = textAfter(option, "-Xrun"))) {
    agent.library = takeUntil(*rest, ':');
  } else if ((rest = textAfter(option, "-agentlib:")) || (rest = textAfter(option, "-agentpath:"))) {
    agent.library = takeUntil(*rest, '=');
    agent.isPath = option.starts_with("-agentpath:");
  } else {
    return false;
  }
  agent.options = *rest;
  if (agent.library == "instrument") addModuleProperty(kAddModules, "java.instrument");
  jvmti::addStartupAgent(agent);
  return true;
}

Checked<> applyOption(std::string_view option) {
  for (const Synonym& row : kSynonyms) {
    if (auto rest = matchOption(option, row.option)) return applyOption(fmt::format("{}{}", row.meaning, *rest));
  }
  for (std::string_view known : kWithoutEffect) {
    if (matchOption(option, known)) return {};
  }
  for (std::string_view prefix : kUnsupported) {
    if (option.starts_with(prefix)) return unsupported(option);
  }
  if (auto setting = textAfter(option, "-XX:")) return applyFlag(*setting);
  if (auto property = textAfter(option, "-D")) {
    setProperty(*property);
    return {};
  }
  if (auto setting = textAfter(option, "-Xlog:")) return applyLogOption(*setting);
  if (auto names = textAfter(option, "-verbose:"); names && names->find(',') != names->npos) {
    for (size_t before = unrecognized.size(); !names->empty() && unrecognized.size() == before;) {
      MOKA_TRY(applyOption(fmt::format("-verbose:{}", takeUntil(*names, ','))));
    }
    return {};
  }
  for (const SizeOption& row : kSizeOptions) {
    auto text = textAfter(option, row.prefix);
    if (!text) continue;
    std::optional<size_t> size = flags::parseSize(*text);
    if (!size) return problem("Invalid {}: {}", row.meaning, option);
    return flags::set(fmt::format("{}={}", row.flag, (*size + row.unit - 1) / row.unit));
  }
  if (auto patch = textAfter(option, "--patch-module=")) {
    std::string_view module = takeUntil(*patch, '=');
    boot_image::patchModule(module, *patch);
  }
  for (const ModuleOption& row : kModuleOptions) {
    if (auto value = textAfter(option, row.prefix); value && row.releases.includeThisOne()) {
      if (!row.choices.empty() && !listHas(row.choices, ' ', *value)) {
        return problem("Invalid option {}: the value must be one of: {}", option, row.choices);
      }
      addModuleProperty(row, *value);
      return {};
    }
  }
  if (applyPlainOption(option) || applyAssertionOption(option) || applyAgentOption(option)) return {};
  unrecognized.push_back(problem("Unrecognized option: {}", option));
  return {};
}

// Whether RuntimeMXBean.getInputArguments() should list the option. It leaves out the properties that the launcher
// adds.
bool isUserArgument(std::string_view option) {
  return option.starts_with('-') && !option.starts_with("-Djava.class.path=") &&
         !option.starts_with("-Dsun.java.command=") && !option.starts_with("-Dsun.java.launcher");
}

}  // namespace

Checked<> applyOptions(const JavaVMInitArgs& arguments) {
  std::vector<std::string> options = MOKA_TRY(gatherOptions(arguments));
  for (const std::string& option : options) {
    MOKA_TRY(applyOption(option));
    if (isUserArgument(option)) settings().vmArguments.push_back(option);
  }
  if (!unrecognized.empty() && !flags::IgnoreUnrecognizedVMOptions && !arguments.ignoreUnrecognized) {
    return unrecognized.front();
  }

  MOKA_TRY(applyOldGcLog());
  MOKA_TRY(flags::finish());
  if (flags::wasSet("CompileTheWorld")) {
    if (flags::CompileTheWorld.empty()) return problem("-XX:CompileTheWorld needs a module or a jar");
    if (flags::mode == flags::Mode::Interpreted) {
      return problem("-XX:CompileTheWorld needs a compiler, and the options allow none");
    }
    if (!jit::namesJar(flags::CompileTheWorld)) {
      MOKA_TRY(applyOption(fmt::format("--add-modules={}", flags::CompileTheWorld)));
    }
  }
  if (library::wantsManagementAgent()) MOKA_TRY(applyOption("--add-modules=jdk.management.agent"));
  unheeded.warn();
  host::print(stdout, compile_commands::echo());
  if (flags::PrintCommandLineFlags) flags::printSet();
  return {};
}

void forgetOptions() {
  flags::reset();
  log::reset();
  compile_commands::reset();
  boot_image::forgetPaths();
  jvmti::forgetStartupAgents();
  recorder::forgetStartupRecordings();
  settings() = {};
  isFinalizationEnabled = true;
  unheeded = {};
  gcLogFile.clear();
  unrecognized.clear();
}

}  // namespace moka
