#include "runtime/link/modules.h"

#include <fmt/core.h>

#include <algorithm>

#include "runtime/base/mutex.h"
#include "runtime/base/problem.h"
#include "runtime/bytecode/descriptor.h"
#include "runtime/object/events.h"
#include "runtime/object/heap.h"
#include "runtime/object/well_known.h"
#include "runtime/thread/identity_hash.h"
#include "runtime/thread/thread.h"

namespace moka::modules {
namespace {

// Guards every Module and Package, and each loader's table of them.
Mutex mutex{LockRank::Linking};

// Kept for unloading, which must remove dead modules from these: only a named module lists those that it reads or
// exports to.
std::vector<Module*> namedModules;

Module* addModule(Loader& loader, std::string name) {
  Module* module = loader.modules.emplace_back(new Module);
  module->name = std::move(name);
  module->loader = &loader;
  if (module->isNamed()) namedModules.push_back(module);
  return module;
}

Module& javaBase() {
  static Module* module = addModule(Loader::boot(), "java.base");
  return *module;
}

bool isJavaBaseDefined() { return javaBase().objectSlot != nullptr; }

// The hidden field of a java.lang.Module that points to its Module. It is atomic because of() reads it without the
// lock.
std::atomic<Module*>& vmModuleOf(Object* moduleObject) {
  return moduleObject->at<std::atomic<Module*>>(offsets.Module_vmModule);
}

// Makes a Module and its java.lang.Module point to each other.
void attachModuleObject(Module& module, Object* moduleObject) {
  module.objectSlot = module.loader->roots.addAnywhere(moduleObject);
  vmModuleOf(moduleObject).store(&module, std::memory_order_release);
}

Module& unnamedModuleOf(Loader& loader) {
  if (loader.unnamedModule == nullptr) {
    loader.unnamedModule = addModule(loader, "");
    if (!loader.isBoot()) {
      if (Object* object = heap::load(loader.object().get(), offsets.ClassLoader_unnamedModule)) {
        attachModuleObject(*loader.unnamedModule, object);
      }
    }
  }
  return *loader.unnamedModule;
}

Package* findPackage(Loader& loader, std::string_view name) {
  auto found = loader.packages.find(name);
  return found == loader.packages.end() ? nullptr : found->second;
}

Package* addPackage(Module& module, std::string_view name) {
  auto* package = new Package;
  package->name = name;
  package->module = &module;
  module.loader->packages.emplace(package->name, package);
  return package;
}

Package* ownPackage(Module& module, std::string_view name) {
  Package* package = findPackage(*module.loader, name);
  return package != nullptr && package->module == &module ? package : nullptr;
}

bool reads(const Module& from, const Module& to) {
  return !from.isNamed() || &to == &javaBase() || (from.readsAllUnnamed && !to.isNamed()) || from.reads.contains(&to);
}

bool isExported(const Package& package, const Module& to) {
  return !package.module->isNamed() || package.module->isOpen || package.exportedToAll ||
         (package.exportedToUnnamed && !to.isNamed()) || package.exportedTo.contains(&to);
}

std::string describe(const Module& module) {
  if (module.isNamed()) return "module " + module.name;
  Object* object = Handle(module.objectSlot).get();
  return fmt::format("unnamed module @0x{:x}", object != nullptr ? identityHash(*Thread::current(), object) : 0);
}

// Forgets the modules of the loaders that marking did not reach.
void forgetUnloadingModules(const WorldStopped& /*world*/, const Unloading& /*unloading*/) {
  auto isUnloading = [](const Module* module) { return !module->loader->isReached; };
  std::erase_if(namedModules, isUnloading);
  std::unordered_set<Loader*> loaders;
  for (Module* module : namedModules) {
    std::erase_if(module->reads, isUnloading);
    loaders.insert(module->loader);
  }
  for (Loader* loader : loaders) {
    for (auto& [name, package] : loader->packages) std::erase_if(package->exportedTo, isUnloading);
  }
}

const Subscription kOnUnloading(events::classesUnloading, forgetUnloadingModules);

}  // namespace

Package* packageFor(Loader& loader, std::string_view name) {
  std::lock_guard lock(mutex);
  Package* package = findPackage(loader, name);
  if (package == nullptr) {
    package = addPackage(loader.isBoot() && !isJavaBaseDefined() ? javaBase() : unnamedModuleOf(loader), name);
  }
  package->hasLoadedClass = true;
  return package;
}

std::string_view bootModuleOf(std::string_view packageName) {
  std::lock_guard lock(mutex);
  if (!isJavaBaseDefined()) return javaBase().name;
  Package* package = findPackage(Loader::boot(), packageName);
  return package != nullptr ? std::string_view(package->module->name) : std::string_view();
}

Object* moduleObjectOf(const Class* klass) {
  std::lock_guard lock(mutex);
  return Handle(klass->package->module->objectSlot).get();
}

Checked<> checkAccess(const Class* from, const Class* to) {
  const Module& source = *from->package->module;
  const Module& target = *to->package->module;
  if (&source == &target) return {};

  std::lock_guard lock(mutex);
  std::string reason;
  if (!reads(source, target)) {
    reason = fmt::format("{} does not read {}", describe(source), describe(target));
  } else if (!isExported(*to->package, source)) {
    reason =
        fmt::format("{} does not export {} to {}", describe(target), dottedName(to->package->name), describe(source));
  } else {
    return {};
  }
  return problem("class {} (in {}) cannot access class {} (in {}) because {}", from->externalName(), describe(source),
                 to->externalName(), describe(target), reason);
}

Module* of(Object* moduleObject) {
  if (Module* module = vmModuleOf(moduleObject).load(std::memory_order_acquire)) return module;
  if (heap::load(moduleObject, requiredOffset(classes.Module, "name")) != nullptr) return nullptr;
  Loader& loader = Loader::of(heap::load(moduleObject, requiredOffset(classes.Module, "loader")));
  std::lock_guard lock(mutex);
  return &unnamedModuleOf(loader);
}

Checked<> define(Object* moduleObject, Module description, const std::vector<std::string>& packageNames) {
  Loader& loader = *description.loader;
  bool isBase = description.name == javaBase().name;
  {
    std::lock_guard lock(mutex);
    if (isBase && isJavaBaseDefined()) return Problem{"Module java.base is already defined"};
    for (const std::string& name : packageNames) {
      Package* package = isBase ? nullptr : findPackage(loader, name);
      if (package == nullptr) continue;
      if (package->module->name == description.name) return problem("Module {} is already defined", description.name);
      std::string owner =
          package->module->isNamed() ? "another module, " + package->module->name + "," : "the unnamed module";
      return problem("Package {} for module {} is already in {} defined to the class loader", dottedName(name),
                     description.name, owner);
    }

    Module& module = isBase ? javaBase() : *addModule(loader, description.name);
    module.version = std::move(description.version);
    module.location = std::move(description.location);
    module.isOpen = description.isOpen;
    for (const std::string& name : packageNames) {
      if (findPackage(loader, name) == nullptr) addPackage(module, name);
    }
    attachModuleObject(module, moduleObject);
  }
  if (isBase) {
    for (NoSafepointScope still; Class * klass : ClassGroup::allClasses(still))
      heap::store(klass->mirror().get(), offsets.Class_module, moduleObject);
  }
  return {};
}

void setBootUnnamedModule(Object* moduleObject) {
  std::lock_guard lock(mutex);
  attachModuleObject(unnamedModuleOf(Loader::boot()), moduleObject);
}

void addRead(Module& from, Module* to) {
  std::lock_guard lock(mutex);
  if (to == nullptr) {
    from.readsAllUnnamed = true;
  } else if (!reads(from, *to)) {
    from.reads.insert(to);
  }
}

bool addExport(Module& from, std::string_view packageName, Module* to) {
  if (!from.isNamed() || from.isOpen) return true;
  std::lock_guard lock(mutex);
  Package* package = ownPackage(from, packageName);
  if (package == nullptr) return false;
  if (to == nullptr) {
    package->exportedToUnnamed = true;
  } else {
    package->exportedTo.insert(to);
  }
  return true;
}

bool exportToAll(Module& from, std::string_view packageName) {
  if (!from.isNamed() || from.isOpen) return true;
  std::lock_guard lock(mutex);
  Package* package = ownPackage(from, packageName);
  if (package != nullptr) package->exportedToAll = true;
  return package != nullptr;
}

std::pair<std::vector<Module*>, std::vector<Package*>> allNamed() {
  std::lock_guard lock(mutex);
  std::unordered_set<Loader*> loaders;
  std::vector<Package*> packages;
  for (Module* module : namedModules) {
    if (!loaders.insert(module->loader).second) continue;
    for (auto& [name, package] : module->loader->packages) {
      if (package->module->isNamed()) packages.push_back(package);
    }
  }
  return {namedModules, packages};
}

std::vector<Package*> loadedBootPackages() {
  std::lock_guard lock(mutex);
  std::vector<Package*> loaded;
  for (auto& [name, package] : Loader::boot().packages) {
    if (package->hasLoadedClass) loaded.push_back(package);
  }
  return loaded;
}

Object* namedModuleObjectOf(Loader& loader, std::string_view packageName) {
  std::lock_guard lock(mutex);
  Package* package = findPackage(loader, packageName);
  return package != nullptr && package->module->isNamed() ? Handle(package->module->objectSlot).get() : nullptr;
}

std::vector<Object*> allObjects(const NoSafepointScope& still) {
  std::unordered_set<Loader*> loaders;
  for (Class* klass : ClassGroup::allClasses(still)) loaders.insert(klass->loader);
  std::lock_guard lock(mutex);
  for (Module* module : namedModules) loaders.insert(module->loader);  // It may have no class yet.
  std::vector<Module*> all = namedModules;
  for (Loader* loader : loaders) all.push_back(&unnamedModuleOf(*loader));
  std::vector<Object*> objects;
  for (Module* module : all) {
    if (module->objectSlot != nullptr) objects.push_back(*module->objectSlot);
  }
  return objects;
}

bool noteTransformed(Module& module) {
  std::lock_guard lock(mutex);
  return !std::exchange(module.wasTransformed, true);
}

}  // namespace moka::modules
