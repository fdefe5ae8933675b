// For the VM's own recursion over a hierarchy, which may start on a stack that Java code has all but filled.
#pragma once

#include "runtime/link/errors.h"

namespace moka {

inline Result<void> checkStackRoom(Thread& self) {
  auto here = reinterpret_cast<uintptr_t>(__builtin_frame_address(0));
  if (here < self.os.realStackLimit - OsThread::kStackReserve / 2) return raiseStackOverflow(self);
  return {};
}

}  // namespace moka
