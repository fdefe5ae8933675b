// A stack check for the VM's own recursion over a class hierarchy, which may start on a stack that Java code has nearly
// filled.
#pragma once

#include "runtime/link/errors.h"

namespace moka {

// Throws StackOverflowError once half of the stack that is reserved for the VM has been used.
inline Result<void> checkStackRoom(Thread& self) {
  auto here = reinterpret_cast<uintptr_t>(__builtin_frame_address(0));
  if (here < self.os.realStackLimit - OsThread::kStackReserve / 2) return raiseStackOverflow(self);
  return {};
}

}  // namespace moka
