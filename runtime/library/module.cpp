// java.lang.Module, and the boot loader's packages.
#include "runtime/bytecode/descriptor.h"
#include "runtime/library/support.h"
#include "runtime/link/boot_image.h"
#include "runtime/link/modules.h"

namespace moka::library {
namespace {

Result<Module*> moduleOf(Thread& self, Handle object) {
  if (!object) return raise(self, Error::NullPointer, "the module is null");
  Module* module = modules::of(object.get());
  if (module == nullptr) return raise(self, Error::IllegalArgument, "the module is not defined");
  return module;
}

Result<void> defineModule(Thread& self, Handle object, bool isOpen, Handle version, Handle location, Handle packages) {
  Module module;
  module.name = textOf(getField(self, object, "name").asHandle());
  module.version = textOf(version);
  module.location = textOf(location);
  module.loader = &Loader::of(getField(self, object, "loader").asHandle().get());
  module.isOpen = isOpen;
  if (module.name.empty()) return raise(self, Error::IllegalArgument, "Module name cannot be null");

  std::vector<std::string> names;
  for (int32_t i = 0; packages && i < packages->length(); i++) {
    const std::string& name = names.emplace_back(internalNameOf(getElement(self, packages, i)));
    if ((name == "java" || name.starts_with("java/")) && !module.loader->isBoot() && !module.loader->isPlatform()) {
      return raise(self, Error::IllegalArgument, "Class loader {} tried to define prohibited package name: {}",
                   module.loader->nameAndId(), dottedName(name));
    }
  }
  Checked<> defined = modules::define(object.get(), std::move(module), names);
  if (!defined) return raiseMessage(self, Error::IllegalState, defined.error().message);
  return {};
}

void setBootUnnamedModule(Thread& /*self*/, Handle object) { modules::setBootUnnamedModule(object.get()); }

Result<void> addReads(Thread& self, Handle from, Handle to) {
  Module* target = to ? MOKA_TRY(moduleOf(self, to)) : nullptr;
  modules::addRead(*MOKA_TRY(moduleOf(self, from)), target);
  return {};
}

Thrown raiseNoSuchPackage(Thread& self, const Module& module, Handle package) {
  return raise(self, Error::IllegalArgument, "Package {} not found in from_module {}", textOf(package), module.name);
}

Result<void> addExports(Thread& self, Handle from, Handle package, Handle to) {
  Module* source = MOKA_TRY(moduleOf(self, from));
  Module* target = to ? MOKA_TRY(moduleOf(self, to)) : nullptr;
  if (!modules::addExport(*source, internalNameOf(package), target)) return raiseNoSuchPackage(self, *source, package);
  return {};
}

Result<void> addExportsToAllUnnamed(Thread& self, Handle from, Handle package) {
  return addExports(self, from, package, {});
}

Result<void> addExportsToAll(Thread& self, Handle from, Handle package) {
  Module* source = MOKA_TRY(moduleOf(self, from));
  if (!modules::exportToAll(*source, internalNameOf(package))) return raiseNoSuchPackage(self, *source, package);
  return {};
}

// Returns where a boot package's classes came from. It is empty if they were generated, as proxies are, and the JDK
// then makes no Package object.
std::string locationOf(const Package& package) {
  return package.module->isNamed() ? package.module->location : boot_image::sourceOfAppendedPackage(package.name);
}

Result<Handle> getSystemPackageLocation(Thread& self, Handle nameString) {
  std::string name = textOf(nameString);
  for (Package* package : modules::loadedBootPackages()) {
    if (package->name == name && !locationOf(*package).empty()) return newString(self, locationOf(*package));
  }
  return Handle();
}

Result<Handle> getSystemPackages(Thread& self) {
  std::vector<std::string> names;
  for (Package* package : modules::loadedBootPackages()) {
    if (!locationOf(*package).empty()) names.push_back(package->name);
  }
  return newStringArray(self, names);
}

}  // namespace

MOKA_EXPORT(JVM_AddModuleExports, addExports);
MOKA_EXPORT(JVM_AddModuleExportsToAll, addExportsToAll);
MOKA_EXPORT(JVM_AddModuleExportsToAllUnnamed, addExportsToAllUnnamed);
MOKA_EXPORT(JVM_AddReadsModule, addReads);
MOKA_EXPORT(JVM_DefineModule, defineModule);
MOKA_EXPORT(JVM_GetSystemPackage, getSystemPackageLocation);
MOKA_EXPORT(JVM_GetSystemPackages, getSystemPackages);
MOKA_EXPORT(JVM_SetBootLoaderUnnamedModule, setBootUnnamedModule);

}  // namespace moka::library
