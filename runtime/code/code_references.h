// The objects and unloadable classes that compiled code refers to. They stay alive while the code is being compiled
// or has a frame. Otherwise it holds them weakly, and is freed when one of them dies.
#pragma once

#include <vector>

#include "runtime/object/class.h"

namespace moka {

class CodeReferences {
 public:
  CodeReferences() = default;
  ~CodeReferences();
  CodeReferences(const CodeReferences&) = delete;
  CodeReferences& operator=(const CodeReferences&) = delete;

  std::vector<Object**> objects;
  std::vector<ClassGroup*> groups;
};

// While it lives, what this thread keeps goes into `references`. All of these need a Running thread.
class CompilationScope {
 public:
  explicit CompilationScope(CodeReferences& references);
  ~CompilationScope();
  CompilationScope(const CompilationScope&) = delete;
  CompilationScope& operator=(const CompilationScope&) = delete;

  // For a class that the compiled method's own class does not keep alive: one that a profile, the class hierarchy or
  // an object named. Does nothing outside a compilation.
  static void keep(Class* klass);
  // Returns a new root slot, and keeps the classes that can be read from the object.
  static Object** keep(Object* object);
  static void drop(Object** slot);

  static std::vector<CodeReferences*> inProgress();
};

}  // namespace moka
