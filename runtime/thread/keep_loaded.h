// Prevents a class from being unloaded while C++ code has only a pointer to it: see runtime/link/unloading.h.
#pragma once

#include "runtime/object/class.h"
#include "runtime/object/class_group.h"
#include "runtime/thread/thread.h"

namespace moka {

// Keeps the class loaded until the current HandleScope ends.
inline void keepLoaded(Thread& self, Class* klass) {
  if (klass->group->mayUnload) keepAlive(self.handle(klass->mirror().get()).get());
}

}  // namespace moka
