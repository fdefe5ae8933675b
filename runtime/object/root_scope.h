// Keeps objects and classes alive for as long as it lives. It serves where a program decides how many there are: each
// collection reads all of a thread's handles, but a young one skips these once they are old.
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
