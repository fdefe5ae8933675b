// Loading constraints (JVMS 5.3.4): where a member's descriptor passes from one loader to another, both must mean the
// same class by each name in it. None of these loads a class.
#pragma once

#include "runtime/base/mutex.h"
#include "runtime/base/result.h"
#include "runtime/object/method.h"

namespace moka {

// These add the constraints for a use of the member by `from`, and throw LinkageError if the two loaders already
// disagree.
Result<void> constrainAccess(Thread& self, Class* from, const Field& field);
Result<void> constrainCall(Thread& self, Class* from, const Method& method);
// Adds the constraints for each method of the class that overrides or implements a method from another loader. The
// class's dispatch tables must be filled.
Result<void> constrainOverrides(Thread& self, Class* klass);

// Guards the constraints. It is also held while a loader records a class, so that the check and the record are one
// step.
inline constinit Mutex loaderConstraintMutex{LockRank::LoaderConstraints};

// Checks the constraints before the loader records a class. Returns null if it may, and the class then becomes the one
// that the constraint demands. Otherwise returns the other class that is demanded. The caller holds
// loaderConstraintMutex.
Class* admitClass(Loader& loader, Class* klass);

}  // namespace moka
