// Checks of the VM's own invariants. A failed check is a bug in Moka, and ends the process. Bad input must never fail
// one: it gets a Java exception or an error at launch.
#pragma once

#include <string_view>

namespace moka {

// Prints the message and aborts, which produces the crash report.
[[noreturn]] void fatal(std::string_view message);
[[noreturn]] void checkFailed(const char* condition, const char* file, int line);

}  // namespace moka

// Ends the process if the condition is false. It is checked in release builds too, so keep it off the hottest paths.
#define MOKA_CHECK(condition) \
  (__builtin_expect(!!(condition), 1) ? void() : ::moka::checkFailed(#condition, __FILE__, __LINE__))
#define MOKA_UNREACHABLE() ::moka::checkFailed("unreachable", __FILE__, __LINE__)
