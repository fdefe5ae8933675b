// The installed JDK whose class library and tools Moka runs.
#pragma once

#include <filesystem>

namespace moka::launcher {

// The one that MOKA_JDK names, or else the first OpenJDK 17 among the build's own, JAVA_HOME and /usr/lib/jvm.
// Throws std::runtime_error, with advice, if there is none.
std::filesystem::path findJdk();

}  // namespace moka::launcher
