// Modules and packages, as the JDK defines them, and what they mean for access.
#pragma once

#include <string>
#include <unordered_set>
#include <vector>

#include "runtime/base/result.h"
#include "runtime/link/loader.h"

namespace moka {

struct Module {
  std::string name;  // Empty for an unnamed module.
  std::string version;
  std::string location;
  Loader* loader = nullptr;
  Object** objectSlot = nullptr;  // Null while the JDK has not yet defined it.
  bool isOpen = false;
  bool readsAllUnnamed = false;
  std::unordered_set<const Module*> reads;

  bool isNamed() const { return !name.empty(); }
};

// A run-time package: two classes are in the same one exactly if they have the same Package.
struct Package {
  std::string name;  // With slashes.
  Module* module = nullptr;
  bool hasLoadedClass = false;
  bool exportedToAll = false;
  bool exportedToUnnamed = false;
  std::unordered_set<const Module*> exportedTo;
};

// None of these safepoints.
namespace modules {

// The package of a class that is being defined. One that no module of the loader has goes to its unnamed module, or,
// in the boot loader before the JDK has defined java.base, to java.base.
Package* packageFor(Loader& loader, std::string_view name);

// The module in which the boot loader should look for a class of this package, or empty if it has none.
std::string_view bootModuleOf(std::string_view packageName);

// The java.lang.Module for a new mirror. Null early in the boot; such mirrors get theirs when java.base is defined.
Object* moduleObjectOf(const Class* klass);

// Why the module system denies `from` access to the public class `to`, or empty if it allows it.
Checked<> checkAccess(const Class* from, const Class* to);

// The counterpart of a java.lang.Module, or null for a named one that is not defined.
Module* of(Object* moduleObject);

// Returns why the module cannot be defined, or empty. Package names have slashes.
Checked<> define(Object* moduleObject, Module description, const std::vector<std::string>& packageNames);
void setBootUnnamedModule(Object* moduleObject);

// A null `to` stands for all unnamed modules. addExport and exportToAll fail if `from` has no such package.
void addRead(Module& from, Module* to);
bool addExport(Module& from, std::string_view packageName, Module* to);
bool exportToAll(Module& from, std::string_view packageName);

// The boot loader's packages from which a class has been loaded.
std::vector<Package*> loadedBootPackages();

}  // namespace modules
}  // namespace moka
