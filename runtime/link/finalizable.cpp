#include "runtime/link/finalizable.h"

#include "runtime/heap/allocation.h"
#include "runtime/link/java_calls.h"
#include "runtime/object/well_known.h"

namespace moka {

Result<void> registerIfFinalizable(Thread& self, Handle object) {
  if (object->klass()->hasFinalizer) {
    MOKA_TRY(callStatic(self, classes.Finalizer, "register", "(Ljava/lang/Object;)V", {object}));
  }
  return {};
}

Result<Handle> cloneObject(Thread& self, Handle original) {
  Handle copy = MOKA_TRY(copyObject(self, original));
  MOKA_TRY(registerIfFinalizable(self, copy));
  return copy;
}

}  // namespace moka
