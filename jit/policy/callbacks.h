// The stubs through which compiled code comes back to the policy.
#pragma once

#include "runtime/object/method.h"

namespace moka::jit::callbacks {

CodeAddress trap();
CodeAddress counterOverflow();
CodeAddress linkSite();
CodeAddress resolveConstant();

}  // namespace moka::jit::callbacks
