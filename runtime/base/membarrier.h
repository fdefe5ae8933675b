// The kernel's membarrier, by which one thread has all the others execute a full fence. Code that they run often can
// then do without one.
#pragma once

#include <linux/membarrier.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "runtime/base/check.h"

namespace moka::membarrier {

inline int64_t command(int which) { return syscall(SYS_membarrier, which, 0, 0); }

inline bool isSupported() {
  int64_t commands = command(MEMBARRIER_CMD_QUERY);
  return commands > 0 && (commands & MEMBARRIER_CMD_PRIVATE_EXPEDITED) != 0;
}

// Returns whether fenceAllThreads() may be called. The first call takes milliseconds.
inline bool enable() {
  static const bool kIsEnabled = command(MEMBARRIER_CMD_REGISTER_PRIVATE_EXPEDITED) == 0;
  return kIsEnabled;
}

inline void fenceAllThreads() { MOKA_CHECK(command(MEMBARRIER_CMD_PRIVATE_EXPEDITED) == 0); }

}  // namespace moka::membarrier
