#include "runtime/object/class_group.h"

#include "runtime/base/flags.h"
#include "runtime/base/mutex.h"

namespace moka {
namespace {

// Guards the list, and the private members of all groups.
Mutex mutex{LockRank::ClassGroups};
std::atomic<size_t> addedClasses = 0;
std::atomic<uint32_t> createdGroups = 0;

std::vector<ClassGroup*>& groups() {
  static std::vector<ClassGroup*> list;
  return list;
}

}  // namespace

ClassGroup::ClassGroup(bool mayUnload)
    : mayUnload(mayUnload && flags::ClassUnloading),
      serial(createdGroups++),
      arena(this->mayUnload),
      roots(this->mayUnload ? Strength::Owned : Strength::Strong) {
  std::lock_guard lock(mutex);
  groups().push_back(this);
}

void ClassGroup::dependOn(Class* klass) {
  if (klass->group == this || !klass->group->mayUnload) return;
  std::lock_guard lock(mutex);
  if (dependencies_.insert(klass->group).second) roots.addAnywhere(klass->mirror().get());
}

void ClassGroup::add(Class* klass) {
  std::lock_guard lock(mutex);
  classes_.push_back(klass);
  if (klass->pool != nullptr) addedClasses++;
}

size_t ClassGroup::addedClassCount() { return addedClasses; }

Handle ClassGroup::failureAt(const void* cell) {
  std::lock_guard lock(mutex);
  auto found = failures_.find(cell);
  return found != failures_.end() ? Handle(found->second) : Handle();
}

void ClassGroup::recordFailure(const void* cell, Object* error) {
  std::lock_guard lock(mutex);
  if (!failures_.contains(cell)) failures_[cell] = roots.addAnywhere(error);
}

std::vector<Class*> ClassGroup::allClasses(const NoSafepointScope& /*still*/) {
  if (isTracing) collectorHooks->keepAllLoaded();
  std::lock_guard lock(mutex);
  std::vector<Class*> all;
  for (ClassGroup* group : groups()) all.insert(all.end(), group->classes_.begin(), group->classes_.end());
  return all;
}

const std::vector<ClassGroup*>& ClassGroup::all(const WorldStopped& /*world*/) { return groups(); }

void ClassGroup::deleteUnreached(const WorldStopped& /*world*/) {
  std::erase_if(groups(), [](ClassGroup* group) {
    if (group->isReached) return false;
    delete group;
    return true;
  });
}

}  // namespace moka
