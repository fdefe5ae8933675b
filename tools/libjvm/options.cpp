#include "tools/libjvm/options.h"

#include <fmt/core.h>

#include <cctype>
#include <cstdio>
#include <cstdlib>
#include <optional>

#include "runtime/base/flags.h"
#include "runtime/base/log.h"
#include "runtime/library/library.h"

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

// Options that ask for what the VM does anyway, or that only tune a part that it does not have.
constexpr std::string_view kWithoutEffect[] = {"-Xshare:off", "-Xshare:auto", "-Xverify:none",    "-noverify",
                                               "-Xnoclassgc", "-Xcheck:jni",  "-verbose:jni",     "vfprintf",
                                               "exit",        "abort",        "--illegal-access="};

constexpr std::string_view kUnsupported[] = {
    "-agentlib:", "-agentpath:", "-javaagent:", "-Xrun", "-Xbootclasspath", "-Xshare:", "--patch-module=java.base="};

std::optional<std::string_view> after(std::string_view option, std::string_view prefix) {
  return option.starts_with(prefix) ? std::optional(option.substr(prefix.size())) : std::nullopt;
}

Outcome invalid(std::string message) { return {Outcome::Invalid, std::move(message)}; }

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

bool applyPlainOption(std::string_view option) {
  if (option == "-Xint") {
    flags::mode = flags::Mode::Interpreted;
  } else if (option == "-Xmixed") {
    flags::mode = flags::Mode::Mixed;
  } else if (option == "-Xcomp") {
    flags::mode = flags::Mode::Compiled;
  } else if (option == "-Xbatch") {
    flags::BackgroundCompilation = false;
  } else if (option == "--enable-preview") {
    flags::previewEnabled = true;
  } else if (option == "-verbose:gc") {
    log::setEnabled(log::Tag::Gc, true);
  } else if (option == "-verbose" || option == "-verbose:class") {
    log::setEnabled(log::Tag::ClassLoad, true);
  } else {
    return false;
  }
  return true;
}

Outcome applyOption(std::string_view option) {
  if (auto setting = after(option, "-XX:")) return flags::set(*setting);
  if (auto property = after(option, "-D")) {
    size_t equals = property->find('=');
    settings().properties[std::string(property->substr(0, equals))] =
        equals == property->npos ? "" : property->substr(equals + 1);
    return {};
  }
  if (option == "-Xlog" || option.starts_with("-Xlog:")) {
    std::string error = log::configure(after(option, "-Xlog:").value_or(""));
    return error.empty() ? Outcome() : invalid(fmt::format("Invalid -Xlog option '{}': {}", option, error));
  }
  for (const SizeOption& row : kSizeOptions) {
    auto text = after(option, row.prefix);
    if (!text) continue;
    size_t size = 0;
    if (!flags::parseSize(*text, size)) return invalid(fmt::format("Invalid {}: {}", row.meaning, option));
    return flags::set(fmt::format("{}={}", row.flag, (size + row.unit - 1) / row.unit));
  }
  for (std::string_view known : kWithoutEffect) {
    if (option == known || (known.ends_with('=') && option.starts_with(known))) return {};
  }
  for (std::string_view prefix : kUnsupported) {
    if (option.starts_with(prefix)) return invalid(fmt::format("Moka does not support the option {}", option));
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

// Splits at white space outside single or double quotes. False if a quote is left open.
bool splitOptions(std::string_view text, std::vector<std::string>& options) {
  char quote = 0;
  bool inOption = false;
  for (char c : text) {
    if (quote == 0 && std::isspace(static_cast<unsigned char>(c))) {
      inOption = false;
      continue;
    }
    if (!std::exchange(inOption, true)) options.emplace_back();
    if (quote == 0 ? c == '"' || c == '\'' : c == quote) {
      quote = quote == 0 ? c : '\0';
    } else {
      options.back() += c;
    }
  }
  return quote == 0;
}

// The launcher's own properties are no arguments of the user.
bool isUserArgument(std::string_view option) {
  return option.starts_with('-') && !option.starts_with("-Djava.class.path=") &&
         !option.starts_with("-Dsun.java.command=") && !option.starts_with("-Dsun.java.launcher");
}

void setDefaultProperties() {
  const char* libraryPath = std::getenv("LD_LIBRARY_PATH");
  const char* classPath = std::getenv("CLASSPATH");
  settings().properties = {
      {"java.home", settings().javaHome},
      {"java.class.path", classPath != nullptr ? classPath : ""},
      {"java.library.path", (libraryPath != nullptr ? std::string(libraryPath) + ":" : "") +
                                "/usr/java/packages/lib:/usr/lib/x86_64-linux-gnu/jni:/lib/x86_64-linux-gnu:"
                                "/usr/lib/x86_64-linux-gnu:/usr/lib/jni:/usr/lib64:/lib64:/lib:/usr/lib"},
      {"sun.boot.library.path", settings().javaHome + "/lib"},
      {"java.vm.name", "Moka 64-Bit VM for OpenJDK"},
      {"java.vm.vendor", "The Moka project"},
      {"java.vm.version", MOKA_VERSION},
      {"java.vm.specification.name", "Java Virtual Machine Specification"},
      {"java.vm.specification.vendor", "Oracle Corporation"},
      {"java.vm.specification.version", "17"},
      {"jdk.debug", "release"},
  };
}

void setPropertiesFromFlags() {
  constexpr const char* kModeNames[] = {"interpreted mode", "mixed mode", "compiled mode"};
  auto& properties = settings().properties;
  properties["java.vm.info"] = kModeNames[static_cast<int>(flags::mode)];
  if (flags::mode != flags::Mode::Interpreted) properties["sun.management.compiler"] = "Moka 64-Bit Tiered Compilers";
  if (flags::MaxDirectMemorySize != 0)
    properties["sun.nio.MaxDirectMemorySize"] = std::to_string(flags::MaxDirectMemorySize);
}

}  // namespace

std::string applyOptions(const JavaVMInitArgs& arguments) {
  std::vector<std::string> options;
  if (const char* text = std::getenv("JAVA_TOOL_OPTIONS")) {
    std::fprintf(stderr, "Picked up JAVA_TOOL_OPTIONS: %s\n", text);
    if (!splitOptions(text, options)) return "Unmatched quote in JAVA_TOOL_OPTIONS";
  }
  for (int i = 0; i < arguments.nOptions; i++) options.emplace_back(arguments.options[i].optionString);

  setDefaultProperties();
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

  Outcome outcome = flags::finish();
  setPropertiesFromFlags();
  return outcome.message;
}

}  // namespace moka
