// Loading constraints (JVMS 5.3.4): where a member's descriptor passes from one loader to another, both must mean the
// same class by each name in it. None of these loads a class.
#pragma once

#include "runtime/base/mutex.h"
#include "runtime/base/result.h"
#include "runtime/object/method.h"

namespace moka {

// Each throws LinkageError if the loaders already disagree.
Result<void> constrainAccess(Thread& self, Class* from, const Field& field);
Result<void> constrainCall(Thread& self, Class* from, const Method& method);
// For each method that overrides or implements one of another loader's in this class, whose tables are filled.
Result<void> constrainOverrides(Thread& self, Class* klass);

// Held while a name gets its class in a loader.
inline constinit Mutex loaderConstraintMutex{LockRank::LoaderConstraints};

// With that mutex: notes that the loader is about to record the class. Returns null, or the other class that a
// constraint demands for the name.
Class* admitClass(Loader& loader, Class* klass);

}  // namespace moka
