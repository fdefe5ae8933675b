// An overlay is a JDK home made of links into an installed JDK, but for its libjvm.so, which is ours.
// Whatever starts from it runs on Moka: `java`, `javac`, Maven through JAVA_HOME, and child JVMs.
#pragma once

#include <filesystem>

namespace moka::launcher {

// Returns the overlay of `jdk` under `prefix`, which holds lib/libjvm.so. Creates it on first use.
// Throws std::runtime_error if the JDK is unsuitable or the overlay cannot be written.
std::filesystem::path findOrCreateOverlay(const std::filesystem::path& prefix, const std::filesystem::path& jdk);

}  // namespace moka::launcher
