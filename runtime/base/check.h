// Invariants of the VM itself. Bad input never ends up here: it gets a Java exception or a launch error.
#pragma once

#include <string_view>

namespace moka {

// Prints the message and aborts, which produces the crash report.
[[noreturn]] void fatal(std::string_view message);
[[noreturn]] void checkFailed(const char* condition, const char* file, int line);

}  // namespace moka

// Stays in release builds, so keep it off the hottest paths.
#define MOKA_CHECK(condition) \
  (__builtin_expect(!!(condition), 1) ? void() : ::moka::checkFailed(#condition, __FILE__, __LINE__))
#define MOKA_UNREACHABLE() ::moka::checkFailed("unreachable", __FILE__, __LINE__)
