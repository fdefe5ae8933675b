// A group of classes that are unloaded together: those of one loader, or one weak hidden class with its array classes.
//
// Invariant: metadata points only into its own group, into groups that never unload, and into groups that its roots
// keep alive. Subclass lists, profiles, loader constraints and compiled code are the exceptions, so unloading removes
// the dead classes from them.
#pragma once

#include <unordered_map>
#include <unordered_set>

#include "runtime/base/rules.h"
#include "runtime/object/class.h"
#include "runtime/object/collector_hooks.h"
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

  // These remember the error with which a symbolic reference failed to resolve, so that later attempts fail in the same
  // way. `cell` is the address that would have held the result. Only the first error is kept.
  Handle failureAt(const void* cell);
  void recordFailure(const void* cell, Object* error);

  // How many classes and interfaces have ever been added to any group, including those since unloaded.
  static size_t addedClassCount();

  // Returns every class, including hidden, array and primitive ones. The result is valid only until the next safepoint,
  // which could unload some of them.
  static std::vector<Class*> allClasses(const NoSafepointScope& still);

  static const std::vector<ClassGroup*>& all(const WorldStopped& world);
  const std::vector<Class*>& classes(const WorldStopped& /*world*/) const { return classes_; }
  static void deleteUnreached(const WorldStopped& world);

  const bool mayUnload;
  const uint32_t serial;               // Tells it from the unloaded groups whose memory it may have taken over.
  std::atomic<bool> isReached = true;  // False only while the whole heap is being marked.
  std::atomic<int> pins = 0;           // See GroupPin.
  // If the group holds a later version of a class, and no classes: that version.
  ClassVersion* version = nullptr;
  // The groups of the current versions of its redefined classes, which it keeps alive. Changed only in a stopped world.
  std::unordered_set<ClassGroup*> versionGroups;
  Arena arena;
  RootSet roots;  // Mirrors and constants.

 private:
  std::vector<Class*> classes_;
  std::unordered_set<ClassGroup*> dependencies_;
  std::unordered_map<const void*, Object**> failures_;
};

// Keeps a group loaded while it lives. It is for a group that no object leads to: that of a hidden class which has no
// mirror yet, or that of a class's later version. The thread that makes one is Running.
class GroupPin {
 public:
  explicit GroupPin(ClassGroup& group) : group_(group) {
    group.pins++;
    if (isTracing) collectorHooks->keepLoaded(group);
  }
  ~GroupPin() { group_.pins--; }
  GroupPin(const GroupPin&) = delete;
  GroupPin& operator=(const GroupPin&) = delete;

 private:
  ClassGroup& group_;
};

}  // namespace moka
