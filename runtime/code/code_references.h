// The objects and unloadable classes that compiled code refers to. They stay alive while the code is being compiled
// or has a frame. Otherwise it holds them weakly, and is freed when one of them dies.
#pragma once

#include <vector>

#include "runtime/object/method.h"

namespace moka {

class CodeReferences {
 public:
  CodeReferences() = default;
  ~CodeReferences();
  CodeReferences(const CodeReferences&) = delete;
  CodeReferences& operator=(const CodeReferences&) = delete;

  std::vector<Object**> objects;
  std::vector<ClassGroup*> groups;
  std::vector<Low<Method>> bodies;  // Those whose bytecode the code was made from, or that it rests on.
};

// Marks a compilation in progress on this thread. While it lives, the objects and classes passed to keep() are added to
// `references` and stay alive. All of its functions need a Running thread.
class CompilationScope {
 public:
  explicit CompilationScope(CodeReferences& references);
  ~CompilationScope();
  CompilationScope(const CompilationScope&) = delete;
  CompilationScope& operator=(const CompilationScope&) = delete;

  // Keeps a class loaded for the code. Use it for a class that the compiled method's own class does not keep alive: one
  // that came from a profile, the class hierarchy or an object. It does nothing outside a compilation.
  static void keep(Class* klass);
  // Notes that the code does what this body does, or relies on that, and keeps the body loaded. The code is invalidated
  // if the body is replaced, or has to be interpreted.
  static void use(Method& body);
  // Keeps an object alive for the code, and returns a new root slot for it. It also keeps the object's class loaded, or
  // for a mirror the class that it represents.
  static Object** keep(Object* object);
  // Releases a slot that keep() returned.
  static void drop(Object** slot);

  // The references of all compilations that are now running, on any thread.
  static std::vector<CodeReferences*> inProgress();
};

}  // namespace moka
