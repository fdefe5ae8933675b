// Carries profiles from one run to the next.
//
// Invariant: a loaded profile sets only what a run could have gathered itself: counts, classes that can have
// instances, and failed speculations. The compilers guard all that they take from these, so no file changes a result.
#pragma once

#include <string>

#include "jit/workbench/profile_file.h"
#include "runtime/object/method.h"

namespace moka::jit::workbench {

// Those of the classes that are loaded now. The thread is Running.
std::vector<SavedClass> currentProfiles();

// Reads -XX:LoadProfile, or warns. Each class takes its part when it is linked, and a method that was compiled
// before is compiled early.
void loadProfiles();

}  // namespace moka::jit::workbench
