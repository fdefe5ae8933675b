// Which JDKs suit Moka. Inline, because libjvm.so asks too: any launcher may load it.
#pragma once

#include <filesystem>
#include <fstream>
#include <string>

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

// Empty if the JDK's `release` file names version 17.
inline std::string faultOfRelease(const std::filesystem::path& jdk) {
  std::string version = readRelease(jdk, "JAVA_VERSION");
  if (version.empty()) return "it has no `release` file that gives its version";
  return version == "17" || version.starts_with("17.") ? "" : "its version is " + version;
}

}  // namespace moka::launcher
