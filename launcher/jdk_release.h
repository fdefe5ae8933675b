// Reads a JDK's `release` file, to tell whether its version suits Moka. Both `moka` and libjvm.so check this, since a
// launcher other than `moka` may load the library.
#pragma once

#include <filesystem>
#include <fstream>
#include <string>

#include "runtime/base/result.h"

namespace moka::launcher {

// A value from the JDK's `release` file, without its quotes. Empty if there is none.
inline std::string readRelease(const std::filesystem::path& jdk, const std::string& key) {
  std::string start = key + "=\"";
  std::ifstream release(jdk / "release");
  for (std::string line; std::getline(release, line);) {
    if (line.starts_with(start)) return line.substr(start.size(), line.rfind('"') - start.size());
  }
  return "";
}

// Checks that the JDK's `release` file names version 17. The message is a clause, such as "its version is 21".
inline Checked<> checkRelease(const std::filesystem::path& jdk) {
  std::string version = readRelease(jdk, "JAVA_VERSION");
  if (version.empty()) return Problem{"it has no `release` file that gives its version"};
  if (version != "17" && !version.starts_with("17.")) return Problem{"its version is " + version};
  return {};
}

}  // namespace moka::launcher
