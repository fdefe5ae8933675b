// Unloading classes (JLS 12.7), which only a full collection does. A young one takes all their roots as strong.
//
// A group of classes lives while one of these does: its loader, a mirror, an instance, a Throwable with one of its
// methods in the backtrace, a frame, or a compilation. So C++ that holds a Class* or Method* across a safepoint with
// none of these needs keepLoaded().
#pragma once

#include <vector>

#include "runtime/object/class_group.h"

namespace moka {

class CodeReferences;

// The classes' part in one marking of the whole heap.
class ClassTracer {
 public:
  using IsMarked = bool (*)(const void* marks, const Object* object);

  explicit ClassTracer(const WorldStopped& world);

  // For each marked object whose class has `leadsToClasses`. True if other instances of its class can add nothing.
  bool trace(Object* object);

  // The collector goes on marking from these until there are none.
  bool hasNewRoots() const { return !newGroups_.empty() || !newSlots_.empty(); }
  void visitNewRoots(RootVisitor& visitor);

  // After marking, and before anything moves. Frees the classes that were not reached, and the code that has to go.
  void finish(IsMarked isMarked, const void* marks);

 private:
  void reach(ClassGroup* group);
  void reach(const CodeReferences& references);

  const WorldStopped& world_;
  std::vector<ClassGroup*> newGroups_;
  std::vector<Object**> newSlots_;
};

// Of classes with a class file.
size_t unloadedClassCount();

}  // namespace moka
