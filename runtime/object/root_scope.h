// Keeps objects and classes alive for as long as it lives. Use it instead of the thread's handles when the Java program
// decides how many there are. Every collection scans all of a thread's handles, but a young collection skips these
// roots once their objects are old.
#pragma once

#include "runtime/object/class_group.h"
#include "runtime/object/method.h"

namespace moka {

class RootScope {
 public:
  Handle keep(Object* object) { return object != nullptr ? Handle(roots_.addAnywhere(object)) : Handle(); }

  void keepLoaded(const Method& body) {
    if (body.group().mayUnload) pins_.try_emplace(&body.group(), body.group());
  }

 private:
  RootSet roots_{Strength::Strong};
  std::unordered_map<ClassGroup*, GroupPin> pins_;
};

}  // namespace moka
