#include "runtime/link/loader_constraints.h"

#include <algorithm>
#include <map>

#include "runtime/classfile/descriptor.h"
#include "runtime/link/access.h"
#include "runtime/link/dispatch_tables.h"
#include "runtime/link/errors.h"
#include "runtime/link/loader.h"

namespace moka {
namespace {

// Loaders that must agree on one name.
struct Constraint {
  std::unordered_set<Loader*> loaders;
  Class* klass = nullptr;  // Null until one of them has loaded it.
};

using Constraints = std::multimap<std::string, Constraint, std::less<>>;
Constraints& constraints = *new Constraints;

Constraints::iterator find(std::string_view name, Loader& loader) {
  auto [first, last] = constraints.equal_range(name);
  auto found = std::find_if(first, last, [&](auto& entry) { return entry.second.loaders.contains(&loader); });
  return found != last ? found : constraints.end();
}

bool constrain(Loader& first, Loader& second, std::string_view name) {
  std::lock_guard lock(loaderConstraintMutex());
  Class* firstClass = first.findLoaded(name);
  Class* secondClass = second.findLoaded(name);
  if (firstClass != nullptr && secondClass != nullptr) return firstClass == secondClass;

  auto kept = find(name, first);
  auto other = find(name, second);
  if (kept != constraints.end() && firstClass == nullptr) firstClass = kept->second.klass;
  if (other != constraints.end() && secondClass == nullptr) secondClass = other->second.klass;
  if (firstClass != nullptr && secondClass != nullptr && firstClass != secondClass) return false;

  if (kept == constraints.end()) std::swap(kept, other);
  if (kept == constraints.end()) kept = constraints.emplace(name, Constraint());
  if (other != constraints.end() && other != kept) {
    kept->second.loaders.merge(other->second.loaders);
    constraints.erase(other);
  }
  kept->second.loaders.insert({&first, &second});
  kept->second.klass = firstClass != nullptr ? firstClass : secondClass;
  return true;
}

// Only the JDK can define a class in java.*, so all loaders agree on those.
std::string_view constrainType(Loader& first, Loader& second, std::string_view descriptor) {
  descriptor.remove_prefix(descriptor.find_first_not_of('['));
  if (descriptor[0] != 'L' || descriptor.starts_with("Ljava/")) return {};
  std::string_view name = classNameOf(descriptor);
  return constrain(first, second, name) ? std::string_view() : name;
}

// Returns the first name that the loaders disagree on, or an empty one.
std::string_view constrainLoaders(Loader& first, Loader& second, std::string_view descriptor) {
  if (&first == &second) return {};
  if (descriptor[0] != '(') return constrainType(first, second, descriptor);
  for (std::string_view parameter : MethodDescriptor(descriptor)) {
    if (std::string_view name = constrainType(first, second, parameter); !name.empty()) return name;
  }
  return constrainType(first, second, MethodDescriptor(descriptor).returnDescriptor());
}

// Reflection's generated accessors see the classes of their loader's parent.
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

std::mutex& loaderConstraintMutex() {
  static std::mutex mutex;
  return mutex;
}

Class* admitClass(Loader& loader, Class* klass) {
  auto found = find(klass->name, loader);
  if (found == constraints.end()) return nullptr;
  Class*& demanded = found->second.klass;
  if (demanded == nullptr) demanded = klass;
  return demanded != klass ? demanded : nullptr;
}

void purgeLoaderConstraints() {
  for (auto entry = constraints.begin(); entry != constraints.end();) {
    Constraint& constraint = entry->second;
    std::erase_if(constraint.loaders, [](Loader* loader) { return !loader->isReached; });
    if (constraint.klass != nullptr && !constraint.klass->group->isReached) constraint.klass = nullptr;
    entry = constraint.loaders.size() < 2 ? constraints.erase(entry) : std::next(entry);
  }
}

}  // namespace moka
