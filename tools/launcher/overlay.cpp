#include "tools/launcher/overlay.h"

#include <unistd.h>

#include <fstream>
#include <initializer_list>
#include <stdexcept>
#include <string>

namespace moka::launcher {
namespace {

namespace fs = std::filesystem;

[[noreturn]] void refuse(const fs::path& jdk, const std::string& reason) {
  throw std::runtime_error(jdk.string() + " is not a suitable JDK: " + reason +
                           ". Moka needs OpenJDK 17; set MOKA_JDK to the home of one.");
}

std::string javaVersionOf(const fs::path& jdk) {
  constexpr std::string_view kKey = "JAVA_VERSION=\"";
  std::ifstream release(jdk / "release");
  for (std::string line; std::getline(release, line);) {
    if (line.starts_with(kKey)) return line.substr(kKey.size(), line.rfind('"') - kKey.size());
  }
  refuse(jdk, "it has no `release` file that gives its version");
}

void requireParts(const fs::path& jdk) {
  for (const char* part : {"bin/java", "lib/modules", "lib/libjava.so", "lib/libjimage.so"}) {
    if (!fs::exists(jdk / part)) refuse(jdk, std::string("it has no ") + part);
  }
}

void linkEntries(const fs::path& from, const fs::path& to) {
  for (const fs::path& entry : fs::directory_iterator(from)) {
    fs::path link = to / entry.filename();
    if (!fs::exists(fs::symlink_status(link))) fs::create_symlink(entry, link);
  }
}

void populate(const fs::path& home, const fs::path& jdk) {
  for (const char* folder : {"lib/server", "lib/client"}) {
    fs::create_directories(home / folder);
    fs::create_symlink("../../../../lib/libjvm.so", home / folder / "libjvm.so");
    fs::create_symlink("../libjsig.so", home / folder / "libjsig.so");
  }
  std::ofstream(home / "lib/jvm.cfg") << "-server KNOWN\n-client KNOWN\n";
  // The JDK's launchers find their home from their own real path, so a link would start the JDK's own VM.
  fs::copy(jdk / "bin", home / "bin");
  linkEntries(jdk / "lib", home / "lib");
  linkEntries(jdk, home);
}

}  // namespace

fs::path findOrCreateOverlay(const fs::path& prefix, const fs::path& jdk) {
  std::string version = javaVersionOf(jdk);
  if (version != "17" && !version.starts_with("17.")) refuse(jdk, "its version is " + version);
  if (!fs::exists(prefix / "lib/libjvm.so")) {
    throw std::runtime_error((prefix / "lib/libjvm.so").string() + " is missing; build it with `tools/dev build`.");
  }

  // The name tells apart JDKs, their updates and the versions of populate(), so an overlay is never stale.
  fs::path original = fs::canonical(jdk);
  fs::path home = prefix / "jdk" / (version + "-" + std::to_string(fs::hash_value(original) % 1000000) + "-v3");
  if (fs::exists(home)) return home;

  // Launchers may race here: each fills a folder of its own, and the first rename wins.
  requireParts(original);
  fs::path draft = home.string() + ".draft" + std::to_string(getpid());
  fs::remove_all(draft);
  populate(draft, original);
  std::error_code error;
  fs::rename(draft, home, error);
  fs::remove_all(draft);
  if (!fs::exists(home)) throw fs::filesystem_error("cannot create the overlay", home, error);
  return home;
}

}  // namespace moka::launcher
