// The tree of linked classes, which lets the compilers find the subtypes of a class. The links are fields of Class.
#pragma once

#include "runtime/base/mutex.h"
#include "runtime/object/class.h"

namespace moka {

// Guards the tree, the assumptions that compiled code makes about it, and the installing of that code.
inline constinit Mutex hierarchyMutex{LockRank::Hierarchy};

// Adds a class whose supertypes are in the tree. The caller holds hierarchyMutex.
void addToClassTree(Class* klass);

// The subclass of `root` that follows `klass` in a depth-first walk, or null. The caller holds hierarchyMutex.
Class* nextInClassTree(Class* root, Class* klass);

}  // namespace moka
