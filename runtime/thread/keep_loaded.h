// Holds a class against unloading, for C++ that has only its address: see runtime/link/unloading.h.
#pragma once

#include "runtime/object/class.h"
#include "runtime/object/class_group.h"
#include "runtime/thread/thread.h"

namespace moka {

// Until the current HandleScope ends.
inline void keepLoaded(Thread& self, Class* klass) {
  if (klass->group->mayUnload) self.handle(klass->mirror().get());
}

}  // namespace moka
