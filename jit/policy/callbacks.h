// The stubs that compiled code calls to reach the tiering policy. Each function returns the address of one stub.
#pragma once

#include "runtime/object/method.h"

namespace moka::jit::callbacks {

// Called when a speculation fails: see traps.cpp.
CodeAddress trap();
// Called when a call counter or a loop counter runs out: see hot_code.cpp.
CodeAddress counterSample();
CodeAddress counterOverflow();
// Called for a site or a constant that was not yet linked when the code was compiled: see late_linking.cpp.
CodeAddress linkSite();
CodeAddress resolveConstant();

}  // namespace moka::jit::callbacks
