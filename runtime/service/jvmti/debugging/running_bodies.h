// Finds the bodies that a redefinition has replaced, but that threads still run.
#pragma once

#include <unordered_set>

#include "runtime/code/frame.h"
#include "runtime/thread/threads.h"

namespace moka::jvmti {

inline std::unordered_set<Method*> replacedBodiesInUse(const WorldStopped& world) {
  std::unordered_set<Method*> bodies;
  for (Thread* thread : threads::all(world)) {
    for (JavaFrames frames(*thread); !frames.atEnd(); frames.next()) {
      if (!frames.method()->isCurrent()) bodies.insert(frames.method());
    }
  }
  return bodies;
}

}  // namespace moka::jvmti
