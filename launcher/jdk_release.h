// Reads a JDK's `release` file, to tell whether its version suits Moka. Both `moka` and libjvm.so check this, since a
// launcher other than `moka` may load the library.
#pragma once

#include <filesystem>
#include <fstream>
#include <string>

#include "runtime/base/jdk.h"
#include "runtime/base/result.h"

namespace moka::launcher {

// A value from the JDK's `release` file, without its quotes. Empty if there is none.
inline std::string readRelease(const std::filesystem::path& home, const std::string& key) {
  std::string start = key + "=\"";
  std::ifstream release(home / "release");
  for (std::string line; std::getline(release, line);) {
    if (line.starts_with(start)) return line.substr(start.size(), line.rfind('"') - start.size());
  }
  return "";
}

// Returns the release that the JDK's `release` file names, if Moka supports it. The message is a clause, such as "its
// version is 11".
inline Checked<Jdk> checkRelease(const std::filesystem::path& home) {
  std::string version = readRelease(home, "JAVA_VERSION");
  if (version.empty()) return Problem{"it has no `release` file that gives its version"};
  for (const Jdk& known : kJdks) {
    if ((version + ".").starts_with(std::to_string(known.release) + ".")) return known;
  }
  return Problem{"its version is " + version};
}

}  // namespace moka::launcher
