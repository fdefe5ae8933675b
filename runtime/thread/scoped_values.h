// The VM's part in keeping java.lang.ScopedValue right after an error.
#pragma once

#include "runtime/object/heap.h"
#include "runtime/object/well_known.h"
#include "runtime/thread/thread.h"

namespace moka {

// Forgets the thread's bindings and their cache. The VM calls it when it throws StackOverflowError or OutOfMemoryError,
// because the `finally` block that should undo a binding may then fail too. The JDK finds the bindings again by asking
// the VM to search the stack.
inline void forgetScopedValues(Thread& self) {
  if (!jdk.hasVirtualThreads || self.currentThread == nullptr) return;
  self.scopedValueCache = nullptr;
  heap::store(self.currentThread, offsets.Thread_scopedValueBindings, nullptr);
}

}  // namespace moka
