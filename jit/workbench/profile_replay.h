// Carries profiles from one run to the next.
//
// Invariant: a loaded profile sets only what a run could have gathered itself: counts, classes that can have
// instances, and failed speculations. The compilers guard all that they take from these, so no file changes a result.
#pragma once

#include <string>

#include "jit/workbench/profile_file.h"
#include "runtime/object/method.h"

namespace moka::jit::workbench {

// Collects the profiles of all loaded classes, for saving. The calling thread must be Running.
std::vector<SavedClass> currentProfiles();

// Reads the file of -XX:LoadProfile, or warns if it cannot. From then on each class gets its saved profile when it is
// linked, and a method that was compiled in the earlier run is compiled early.
void loadProfiles();

}  // namespace moka::jit::workbench
