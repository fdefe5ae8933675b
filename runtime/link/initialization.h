// Linking and initialising a class (JVMS 5.4 and 5.5).
#pragma once

#include "runtime/base/result.h"
#include "runtime/object/class.h"

namespace moka {

// Links the class and its supertypes, unless that is done: verifies the bytecode, and fills the dispatch tables.
Result<void> ensureLinked(Thread& self, Class* klass);

// The slow path of ensureInitialized().
Result<void> initializeSlowly(Thread& self, Class* klass);

// Links and initialises the class, unless that is done, or waits for the thread that is doing so. It succeeds at once
// if the calling thread is itself in the middle of initialising the class.
inline Result<void> ensureInitialized(Thread& self, Class* klass) {
  return klass->isInitialized() ? Result<void>() : initializeSlowly(self, klass);
}

}  // namespace moka
