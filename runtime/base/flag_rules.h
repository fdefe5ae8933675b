// The last step in setting the flags, which is taken once all options have been applied.
#pragma once

#include "runtime/base/result.h"

namespace moka::flags {

// Checks each flag against its range. Then chooses the values that depend on the machine or on other flags, such as
// the default heap size, and checks that the flags agree with each other.
Checked<> finish();

}  // namespace moka::flags
