// The check by which a security manager keeps code from naming the classes of certain packages, such as sun.misc.
#pragma once

#include "runtime/base/result.h"
#include "runtime/link/loader.h"

namespace moka {

// Throws SecurityException if code of this protection domain may not use `klass` through `loader`. Does nothing if
// there is no security manager.
Result<void> checkPackageAccess(Thread& self, Loader& loader, Handle domain, Class* klass);
// The same check for the protection domain of `from`. Does nothing if `from` is null.
Result<void> checkPackageAccess(Thread& self, Loader& loader, Class* from, Class* klass);

}  // namespace moka
