// The installed JDK whose class library and tools Moka runs.
#pragma once

#include <filesystem>

#include "runtime/base/result.h"

namespace moka::launcher {

// Finds the JDK that MOKA_JDK names. Without that variable, takes the first supported one among the one that Moka was
// built with, JAVA_HOME and those in /usr/lib/jvm. May throw std::filesystem::filesystem_error.
Checked<std::filesystem::path> findJdk();

}  // namespace moka::launcher
