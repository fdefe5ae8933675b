// Classes that are unloaded together: those of one loader, or one weak hidden class with its arrays.
//
// Invariant: metadata points only into its own group, into groups that never unload, and into groups that its roots
// keep alive. Subclass lists, profiles, loader constraints and compiled code are the exceptions, and are purged.
#pragma once

#include <unordered_map>
#include <unordered_set>

#include "runtime/base/rules.h"
#include "runtime/object/class.h"
#include "runtime/object/roots.h"
#include "runtime/object/world_stopped.h"

namespace moka {

class ClassGroup {
 public:
  explicit ClassGroup(bool mayUnload);
  virtual ~ClassGroup() = default;

  // Keeps the class loaded for as long as this group is.
  void dependOn(Class* klass);

  void add(Class* klass);

  // The error with which a reference of one of the classes failed to resolve, by the cell that would have held the
  // result. The first is kept.
  Handle failureAt(const void* cell);
  void recordFailure(const void* cell, Object* error);

  // Of classes and interfaces, also those since unloaded.
  static size_t addedClassCount();

  // Every class, with the hidden, array and primitive ones. A safepoint could unload some of them.
  static std::vector<Class*> allClasses(const NoSafepointScope& still);

  static const std::vector<ClassGroup*>& all(const WorldStopped& world);
  const std::vector<Class*>& classes(const WorldStopped& /*world*/) const { return classes_; }
  static void deleteUnreached(const WorldStopped& world);

  const bool mayUnload;
  bool isReached = true;        // False only during a full collection.
  bool isBeingDefined = false;  // Of a hidden class that has no mirror yet to keep it.
  Arena arena;
  RootSet roots;  // Mirrors and constants.

 private:
  std::vector<Class*> classes_;
  std::unordered_set<ClassGroup*> dependencies_;
  std::unordered_map<const void*, Object**> failures_;
};

}  // namespace moka
