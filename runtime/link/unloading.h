// Unloads classes (JLS 12.7). Only a full collection does so, and a young one treats all classes' roots as strong.
//
// A group of classes stays loaded while any of these refers to it: its loader, a mirror, an instance, a Throwable with
// one of its methods in the backtrace, a frame on a stack or in a live stack chunk, or a compilation. C++ that holds a
// Class* or Method* across a safepoint without one of these must call keepLoaded().
#pragma once

#include <vector>

#include "runtime/code/stack_chunk.h"
#include "runtime/object/class_group.h"

namespace moka {

class CodeReferences;

// Finds the live classes during the marking of a full collection. The collector reports objects to it, and marks from
// the roots of each group that it reaches.
class ClassTracer {
 public:
  using IsMarked = bool (*)(const void* marks, const Object* object);

  explicit ClassTracer(const WorldStopped& world);

  // Marks the groups that an object keeps loaded. The collector calls it for each marked object whose class has
  // `leadsToClasses`. Returns true if other instances of that class need not be reported, as they would reach nothing
  // new.
  bool trace(Object* object);

  // Whether groups have been reached whose roots are not yet visited. The collector marks from them until none is left.
  bool hasNewRoots() const { return !newGroups_.empty() || !newSlots_.empty(); }
  void visitNewRoots(RootVisitor& visitor);

  // Frees the classes that were not reached, and the compiled code that is obsolete or refers to something dead. Call
  // it after marking, and before any object moves.
  void finish(IsMarked isMarked, const void* marks);

 private:
  void reach(ClassGroup* group);
  void reachVersionsOf(ClassGroup* group);
  void reach(const CodeReferences& references);
  void reachFramesOf(Object* chunk);

  const WorldStopped& world_;
  FrozenFrames frozen_;  // Kept so that each chunk can reuse its memory.
  std::vector<ClassGroup*> newGroups_;
  std::vector<Object**> newSlots_;
};

// The number of classes unloaded so far, not counting array classes.
size_t unloadedClassCount();

}  // namespace moka
