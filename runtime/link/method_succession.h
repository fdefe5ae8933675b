// Decides which method each body of a class's new version belongs to, including those that it adds or deletes.
#pragma once

#include "runtime/object/method.h"
#include "runtime/object/world_stopped.h"

namespace moka {

// Makes the version's bodies the current ones of their methods, while the class's previous version is still current.
// A body that continues no method becomes a new identity, and a method that has no body now gets one that throws.
void succeedMethods(const WorldStopped& world, ClassVersion& version);

// The most metadata that succeedMethods() allocates.
size_t boundOnSuccession(const ClassVersion& version);

}  // namespace moka
