// The values of java.vm.*, the search paths, and the properties through which flags reach the JDK.
#include "libjvm/vm_properties.h"

#include <fmt/core.h>

#include <cstdlib>

#include "launcher/jdk_release.h"
#include "runtime/base/flag_table.h"
#include "runtime/base/flags.h"
#include "runtime/library/library.h"
#include "runtime/object/heap.h"

namespace moka {
namespace {

using library::settings;

std::string environmentVariable(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

// The value of java.vm.version, such as 17.0.15+6-moka-0.1.0. Programs take it for the JDK's version, and often pass it
// to Runtime.Version.parse. So it starts with the JDK's version and build number, and Moka's own is the optional part.
std::string vmVersion() {
  std::string full = launcher::readRelease(settings().javaHome, "JAVA_RUNTIME_VERSION");
  // It has the form NUMBER[-PRERELEASE][+BUILD][-OPTIONAL], as in 17.0.15+6-Debian, 25-ea+3 or 21.0.10-internal-adhoc.
  size_t plus = full.find('+');
  size_t dash = full.find('-');
  if (plus == full.npos && dash == full.npos) {
    return fmt::format("{}+0-moka-{}", launcher::readRelease(settings().javaHome, "JAVA_VERSION"), MOKA_VERSION);
  }
  size_t optionalPart = full.find('-', (plus != full.npos ? plus : dash) + 1);
  return fmt::format("{}-moka-{}", full.substr(0, optionalPart), MOKA_VERSION);
}

}  // namespace

void setDefaultProperties() {
  std::string libraryPath = environmentVariable("LD_LIBRARY_PATH");
  if (!libraryPath.empty()) libraryPath += ":";  // An empty entry would stand for the working directory.
  settings().properties = {
      {"java.home", settings().javaHome},
      {"java.class.path", environmentVariable("CLASSPATH")},
      {"java.library.path", libraryPath + "/usr/java/packages/lib:/usr/lib/x86_64-linux-gnu/jni:/lib/x86_64-linux-gnu:"
                                          "/usr/lib/x86_64-linux-gnu:/usr/lib/jni:/usr/lib64:/lib64:/lib:/usr/lib"},
      {"sun.boot.library.path", settings().javaHome + "/lib"},
      {"java.vm.name", "Moka 64-Bit Server VM for OpenJDK"},  // Scripts look for each of these words.
      {"java.vm.vendor", "The Moka project"},
      {"java.vm.version", vmVersion()},
      {"java.vm.specification.name", "Java Virtual Machine Specification"},
      {"java.vm.specification.vendor", "Oracle Corporation"},
      {"java.vm.specification.version", std::to_string(jdk.release)},
      {"jdk.debug", "release"},
  };
}

void setPropertiesFromFlags() {
  constexpr const char* kModeNames[] = {"interpreted mode", "mixed mode", "compiled mode"};
  auto& properties = settings().properties;
  properties["java.vm.info"] = kModeNames[static_cast<int>(flags::mode)];
  if (flags::mode != flags::Mode::Interpreted) properties["sun.management.compiler"] = "Moka 64-Bit Tiered Compilers";
  if (heap::geometry.compressed) {
    properties["java.vm.compressedOopsMode"] = heap::geometry.shift == 0 ? "32-bit" : "Zero based";
  }
  if (flags::wasSet("MaxDirectMemorySize")) {
    properties["sun.nio.MaxDirectMemorySize"] = std::to_string(flags::MaxDirectMemorySize);
  }
  if (flags::wasSet("AutoBoxCacheMax")) {
    properties["java.lang.Integer.IntegerCache.high"] = std::to_string(flags::AutoBoxCacheMax);
  }
}

}  // namespace moka
