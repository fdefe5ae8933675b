// Prints a fatal error and aborts. The handler of SIGABRT then writes the crash report.
#include "runtime/base/check.h"

#include <cstdio>
#include <cstdlib>

#include "runtime/base/crash_context.h"

namespace moka {

void fatal(std::string_view message) {
  std::fprintf(stderr, "Moka: fatal error: %.*s\n", static_cast<int>(message.size()), message.data());
  crashContext.fatalError = message;
  std::abort();
}

void checkFailed(const char* condition, const char* file, int line) {
  char message[512];
  std::snprintf(message, sizeof message, "%s:%d: check failed: %s", file, line, condition);
  fatal(message);
}

}  // namespace moka
