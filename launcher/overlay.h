// An overlay is a JDK home that consists of links into an installed JDK, except that its libjvm.so is ours. Whatever
// starts from it runs on Moka: `java`, `javac`, Maven through JAVA_HOME, and child JVMs.
#pragma once

#include <filesystem>

#include "runtime/base/result.h"

namespace moka::launcher {

// The link, in each overlay, to the JDK beneath it.
inline constexpr const char* kLinkToJdk = "lib/moka-jdk";

// Moka's folder in the user's cache, which may not exist yet. Empty if the environment names no place for it.
std::filesystem::path userCacheFolder();

// Returns the overlay of `jdk` with the VM in `prefix`/lib, which it creates or renews in the user's cache folder.
Checked<std::filesystem::path> findOrCreateOverlay(const std::filesystem::path& prefix,
                                                   const std::filesystem::path& jdk);

// Makes `home` anew if it is an overlay whose JDK or Moka has changed, and returns whether it did. libjvm.so calls
// this, because a program may start from an overlay without going through `moka`.
bool renewIfOutdated(const std::filesystem::path& home);

}  // namespace moka::launcher
