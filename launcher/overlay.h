// An overlay is a JDK home made of links into an installed JDK, but for its libjvm.so, which is ours.
// Whatever starts from it runs on Moka: `java`, `javac`, Maven through JAVA_HOME, and child JVMs.
#pragma once

#include <filesystem>

#include "runtime/base/result.h"

namespace moka::launcher {

// In each overlay, leads to the JDK beneath it.
inline constexpr const char* kLinkToJdk = "lib/moka-jdk";

// Returns the overlay of `jdk` with the VM in `prefix`/lib, which it creates or renews in the user's cache folder.
Checked<std::filesystem::path> findOrCreateOverlay(const std::filesystem::path& prefix,
                                                   const std::filesystem::path& jdk);

// For a program that started from `home` without `moka`. True if that is an overlay whose JDK or Moka had changed, and
// it has been made anew.
bool renewIfOutdated(const std::filesystem::path& home);

}  // namespace moka::launcher
