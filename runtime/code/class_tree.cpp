#include "runtime/code/class_tree.h"

#include <unordered_set>

#include "runtime/object/class_group.h"
#include "runtime/object/events.h"

namespace moka {
namespace {

void removeUnloadingClasses(const WorldStopped& /*world*/, const Unloading& unloading) {
  std::unordered_set<Class*> parents;
  for (Class* klass : unloading.classes) {
    if (!klass->isInHierarchy || klass->isInterface()) continue;
    if (klass->super->group->isReached) parents.insert(klass->super);
    for (Class* type : klass->hashedSupertypes) {
      if (type->implementor == klass) type->implementor = nullptr;
    }
  }
  for (Class* parent : parents) {
    for (Low<Class>* link = &parent->firstSubclass; *link != nullptr;) {
      if ((*link)->group->isReached) {
        link = &(*link)->nextSibling;
      } else {
        *link = (*link)->nextSibling.get();
      }
    }
  }
}

const Subscription kOnUnloading(events::classesUnloading, removeUnloadingClasses);

}  // namespace

void addToClassTree(Class* klass) {
  klass->isInHierarchy = true;
  if (klass->isInterface() || klass->super == nullptr) return;
  klass->nextSibling = klass->super->firstSubclass;
  klass->super->firstSubclass = klass;
  // Record this class as the implementor of each interface that its superclass lacks. An interface that gets a second
  // such class points to itself, which means that there are several.
  for (Class* type : klass->hashedSupertypes) {
    if (type->isInterface() && !klass->super->isSubtypeOf(type))
      type->implementor = type->implementor == nullptr ? klass : type;
  }
}

Class* nextInClassTree(Class* root, Class* klass) {
  if (klass->firstSubclass != nullptr) return klass->firstSubclass;
  while (klass != root && klass->nextSibling == nullptr) klass = klass->super;
  return klass != root ? klass->nextSibling.get() : nullptr;
}

}  // namespace moka
