#include "runtime/link/loader_constraints.h"

#include <algorithm>
#include <map>
#include <memory>

#include "runtime/bytecode/descriptor.h"
#include "runtime/code/dispatch_tables.h"
#include "runtime/link/access.h"
#include "runtime/link/errors.h"
#include "runtime/link/loader.h"
#include "runtime/object/events.h"

namespace moka {
namespace {

// A set of loaders that must all mean the same class by one name.
struct Constraint {
  std::vector<Loader*> loaders;
  Class* klass = nullptr;  // Null until one of them has loaded it.
};

// The constraints on one name. There may be several, since unrelated loaders may each have a class of that name.
using ConstraintsByLoader = std::unordered_map<Loader*, std::shared_ptr<Constraint>>;
std::map<std::string, ConstraintsByLoader, std::less<>> constraints;

std::shared_ptr<Constraint> constraintOn(ConstraintsByLoader& named, Loader& loader, Class* loaded) {
  std::shared_ptr<Constraint>& constraint = named[&loader];
  if (constraint == nullptr) constraint = std::make_shared<Constraint>(Constraint{{&loader}});
  if (loaded != nullptr) constraint->klass = loaded;
  return constraint;
}

// Requires two loaders to agree on a name, by merging their constraints. Returns false if they already disagree.
bool constrain(Loader& first, Loader& second, std::string_view name) {
  std::lock_guard lock(loaderConstraintMutex);
  Class* firstClass = first.findLoaded(name);
  Class* secondClass = second.findLoaded(name);
  if (firstClass != nullptr && secondClass != nullptr) return firstClass == secondClass;

  ConstraintsByLoader& named = constraints[std::string(name)];
  std::shared_ptr<Constraint> kept = constraintOn(named, first, firstClass);
  std::shared_ptr<Constraint> other = constraintOn(named, second, secondClass);
  if (kept == other) return true;
  if (kept->klass != nullptr && other->klass != nullptr && kept->klass != other->klass) return false;

  if (kept->loaders.size() < other->loaders.size()) std::swap(kept, other);
  if (kept->klass == nullptr) kept->klass = other->klass;
  for (Loader* loader : other->loaders) {
    kept->loaders.push_back(loader);
    named[loader] = kept;
  }
  return true;
}

// Constrains the class in a field descriptor. Returns its name if the loaders disagree on it, or else an empty name.
// Classes in java.* need no constraint, because only the JDK can define them.
std::string_view constrainType(Loader& first, Loader& second, std::string_view descriptor) {
  descriptor.remove_prefix(descriptor.find_first_not_of('['));
  if (descriptor[0] != 'L' || descriptor.starts_with("Ljava/")) return {};
  std::string_view name = classNameOf(descriptor);
  return constrain(first, second, name) ? std::string_view() : name;
}

// Constrains every class in a field or method descriptor. Returns the first name that the loaders disagree on, or an
// empty one.
std::string_view constrainLoaders(Loader& first, Loader& second, std::string_view descriptor) {
  if (&first == &second) return {};
  if (descriptor[0] != '(') return constrainType(first, second, descriptor);
  for (std::string_view parameter : MethodDescriptor(descriptor)) {
    if (std::string_view name = constrainType(first, second, parameter); !name.empty()) return name;
  }
  return constrainType(first, second, MethodDescriptor(descriptor).returnDescriptor());
}

// Constrains the loaders of two classes on a descriptor, and throws LinkageError if they disagree. `action` supplies
// words for the message. Reflection's generated accessors are exempt, since they see the classes of their loader's
// parent.
template <typename DescribeAction>
Result<void> constrainClasses(Thread& self, Class* first, Class* second, std::string_view descriptor,
                              DescribeAction action) {
  std::string_view name = first->isMagicAccessor ? "" : constrainLoaders(*first->loader, *second->loader, descriptor);
  if (name.empty()) return {};
  return raise(self, Error::Linkage,
               "loader constraint violation: when {} the class loader {} of {} and the class loader {} of {} have "
               "different Class objects for the type {} used in the signature ({})",
               action(), first->loader->nameAndId(), first->externalName(), second->loader->nameAndId(),
               second->externalName(), dottedName(name), describeModules(first, second));
}

Result<void> constrainOverride(Thread& self, Class* klass, const Method& selected, const Method& declared) {
  return constrainClasses(self, selected.holder, declared.holder, declared.descriptor, [&] {
    return fmt::format("selecting '{}' for '{}' in class {}", selected.externalName(), declared.externalName(),
                       klass->externalName());
  });
}

// Forgets the loaders and classes that marking did not reach.
void forgetUnloadingLoaders(const WorldStopped& /*world*/, const Unloading& /*unloading*/) {
  for (auto& [name, named] : constraints) {
    std::erase_if(named, [](const auto& entry) { return !entry.first->isReached; });
    for (auto& [loader, constraint] : named) constraint->loaders.clear();
    for (auto& [loader, constraint] : named) {
      constraint->loaders.push_back(loader);
      if (constraint->klass != nullptr && !constraint->klass->group->isReached) constraint->klass = nullptr;
    }
    std::erase_if(named, [](const auto& entry) { return entry.second->loaders.size() < 2; });
  }
  std::erase_if(constraints, [](const auto& entry) { return entry.second.empty(); });
}

const Subscription kOnUnloading(events::classesUnloading, forgetUnloadingLoaders);

}  // namespace

Result<void> constrainAccess(Thread& self, Class* from, const Field& field) {
  return constrainClasses(self, from, field.holder, field.descriptor,
                          [&] { return fmt::format("resolving field \"{}\"", field.name); });
}

Result<void> constrainCall(Thread& self, Class* from, const Method& method) {
  return constrainClasses(self, from, method.holder, method.descriptor,
                          [&] { return fmt::format("resolving method '{}'", method.externalName()); });
}

Result<void> constrainOverrides(Thread& self, Class* klass) {
  if (klass->loader->isBoot() || klass->isInterface()) return {};
  for (uint32_t index = 0; index < klass->super->vtableLength; index++) {
    Method* selected = klass->vtable()[index];
    if (selected->holder == klass) MOKA_TRY(constrainOverride(self, klass, *selected, *klass->super->vtable()[index]));
  }
  for (Class* interface : klass->hashedSupertypes) {
    Low<Method>* table = klass->supertypeEntry(interface).methods;
    if (table == nullptr) continue;
    for (Method& declared : interface->methods) {
      if (isVirtual(declared)) MOKA_TRY(constrainOverride(self, klass, *table[declared.tableIndex], declared));
    }
  }
  return {};
}

Class* admitClass(Loader& loader, Class* klass) {
  auto named = constraints.find(klass->name);
  if (named == constraints.end()) return nullptr;
  auto found = named->second.find(&loader);
  if (found == named->second.end()) return nullptr;
  Class*& demanded = found->second->klass;
  if (demanded == nullptr) demanded = klass;
  return demanded != klass ? demanded : nullptr;
}

}  // namespace moka
