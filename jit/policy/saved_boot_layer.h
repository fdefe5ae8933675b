// When the JDK's boot layer comes from the AOT cache, and when it goes there. jit/aot/boot_layer.h has the mechanism.
#pragma once

#include "runtime/base/result.h"

namespace moka {
class Thread;
}

namespace moka::jit {

// Does what library::startModules() does, with the cache's help if it is on.
Result<void> startModulesFromCache(Thread& self);

}  // namespace moka::jit
