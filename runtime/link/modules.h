// The modules and packages that the JDK has defined, and the access checks that follow from them.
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
  Object** objectSlot = nullptr;  // The root of its java.lang.Module. Null until the JDK has defined it.
  bool isOpen = false;
  bool readsAllUnnamed = false;
  bool wasTransformed = false;  // An agent has changed one of its classes.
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

// None of these functions reaches a safepoint.
namespace modules {

// Returns the package for a class that is being defined, and creates it if needed. A package that is in none of the
// loader's modules goes to its unnamed module. Before the JDK has defined java.base, the boot loader's go to java.base.
Package* packageFor(Loader& loader, std::string_view name);

// Returns the module in which the boot loader should look for a class of this package, or an empty name if there is
// none.
std::string_view bootModuleOf(std::string_view packageName);

// Returns the java.lang.Module to store in a class's new mirror. It is null early in the boot, and those mirrors get
// theirs when java.base is defined.
Object* moduleObjectOf(const Class* klass);

// Checks that the module of `from` reads that of the public class `to`, and that the package of `to` is exported to it.
Checked<> checkAccess(const Class* from, const Class* to);

// Returns the Module for a java.lang.Module, or null for a named one that has not been defined.
Module* of(Object* moduleObject);

// Defines a module with its packages, whose names have slashes. Fails if the loader already has the module or one of
// the packages.
Checked<> define(Object* moduleObject, Module description, const std::vector<std::string>& packageNames);
void setBootUnnamedModule(Object* moduleObject);

// These let `from` read a module, or export one of its packages. A null `to` stands for all unnamed modules. The
// exports return false if `from` has no such package.
void addRead(Module& from, Module* to);
bool addExport(Module& from, std::string_view packageName, Module* to);
bool exportToAll(Module& from, std::string_view packageName);

// The named modules, oldest first, and all of their packages. For use while only one thread defines modules.
std::pair<std::vector<Module*>, std::vector<Package*>> allNamed();

// The boot loader's packages from which a class has been loaded.
std::vector<Package*> loadedBootPackages();

// The java.lang.Module of the loader's named module that has this package, or null.
Object* namedModuleObjectOf(Loader& loader, std::string_view packageName);

// The java.lang.Module of each named module, and of the unnamed module of each loader that has defined a class.
std::vector<Object*> allObjects(const NoSafepointScope& still);

// Notes that an agent has changed a class of the module. Returns true the first time.
bool noteTransformed(Module& module);

}  // namespace modules
}  // namespace moka
