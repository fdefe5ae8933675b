// A security manager may keep code from naming the classes of a package, such as sun.misc.
#pragma once

#include "runtime/base/result.h"
#include "runtime/link/loader.h"

namespace moka {

// Throws SecurityException if code of the protection domain may not have `klass` from `loader`.
Result<void> checkPackageAccess(Thread& self, Loader& loader, Handle domain, Class* klass);
// The same for the domain of `from`, which may be null.
Result<void> checkPackageAccess(Thread& self, Loader& loader, Class* from, Class* klass);

}  // namespace moka
