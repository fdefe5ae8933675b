// For leaves that are given an absolute address, which may lie in a mapped file that has been truncated.
#pragma once

#include "runtime/exec/faults.h"
#include "runtime/thread/async.h"
#include "runtime/thread/thread.h"

namespace moka::jit::leaves {

// Runs `access`. If that causes a bus error, it is cut short, and the thread throws an InternalError at its next poll.
void accessNativeMemory(auto access) {
  if (!survivesBusError(access)) async::noteFailedAccess(*Thread::current());
}

}  // namespace moka::jit::leaves
