#include "runtime/base/check.h"

#include <cstdio>
#include <cstdlib>

namespace moka {

void fatal(std::string_view message) {
  std::fprintf(stderr, "Moka: fatal error: %.*s\n", static_cast<int>(message.size()), message.data());
  std::abort();
}

void checkFailed(const char* condition, const char* file, int line) {
  std::fprintf(stderr, "Moka: fatal error: %s:%d: check failed: %s\n", file, line, condition);
  std::abort();
}

}  // namespace moka
