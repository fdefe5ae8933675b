// Carries profiles from one run to the next.
//
// Invariant: a loaded profile sets only what a run could have gathered itself: counts, classes that can have
// instances, and failed speculations. The compilers guard all that they take from these, so no file changes a result.
#pragma once

#include <span>
#include <string>

#include "jit/workbench/profile_file.h"
#include "runtime/object/method.h"

namespace moka::jit::workbench {

// Those of the classes that are loaded now. The thread is Running.
std::vector<SavedClass> currentProfiles();

// Reads -XX:LoadProfile, or warns. Each class takes its part when it is linked.
void loadProfiles();

// At a method's first call, once it has a TierState: lets it be compiled early if it was compiled before.
void hastenIfHot(Method& method);

// While the world is stopped.
void forgetLoadedProfiles(std::span<Class* const> unloading);

}  // namespace moka::jit::workbench
