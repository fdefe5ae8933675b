// Linking and initialising a class (JVMS 5.4 and 5.5).
#pragma once

#include "runtime/base/result.h"
#include "runtime/object/class.h"

namespace moka {

// Verifies the class, makes its methods callable, and fills the dispatch tables.
Result<void> ensureLinked(Thread& self, Class* klass);

Result<void> initializeSlowly(Thread& self, Class* klass);

// Also succeeds while the calling thread is itself initialising the class.
inline Result<void> ensureInitialized(Thread& self, Class* klass) {
  return klass->isInitialized() ? Result<void>() : initializeSlowly(self, klass);
}

}  // namespace moka
