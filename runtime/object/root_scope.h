// Keeps objects and classes alive for as long as it lives. Use it instead of the thread's handles when the Java program
// decides how many there are. Every collection scans all of a thread's handles, but a young collection skips these
// roots once their objects are old.
#pragma once

#include "runtime/object/class_group.h"

namespace moka {

class RootScope {
 public:
  Handle keep(Object* object) { return object != nullptr ? Handle(roots_.addAnywhere(object)) : Handle(); }

  void keepLoaded(Class* klass) {
    if (klass->group->mayUnload && groups_.insert(klass->group).second) keep(klass->mirror().get());
  }

 private:
  RootSet roots_{Strength::Strong};
  std::unordered_set<ClassGroup*> groups_;
};

}  // namespace moka
