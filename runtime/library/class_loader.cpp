// java.lang.ClassLoader: finding and defining classes, and their assertion status.
#include "runtime/library/library.h"
#include "runtime/library/support.h"
#include "runtime/link/access.h"
#include "runtime/link/package_access.h"

namespace moka::library {
namespace {

Result<Class*> findBootClass(Thread& self, std::string_view name) { return findClass(self, Loader::boot(), name); }

Result<Class*> forName(Thread& self, std::string_view name, bool initialize, Handle loader, Class* caller) {
  Class* klass = MOKA_TRY(findClass(self, Loader::of(loader.get()), name));
  if (klass == nullptr) return raiseMessage(self, Error::ClassNotFound, name);
  MOKA_TRY(checkPackageAccess(self, Loader::of(loader.get()), caller, klass));
  if (initialize) MOKA_TRY(ensureInitialized(self, klass));
  return klass;
}

Result<Class*> findFromClass(Thread& self, std::string_view name, bool initialize, Class* from) {
  Class* klass = MOKA_TRY(loadClass(self, from != nullptr ? *from->loader : Loader::boot(), name));
  if (initialize) MOKA_TRY(ensureInitialized(self, klass));
  return klass;
}

Class* findLoadedClass(Thread& /*self*/, Handle loader, Handle name) {
  return Loader::of(loader.get()).findLoaded(internalNameOf(name));
}

ClassDefinition definitionOf(std::string_view name, const uint8_t* bytes, jsize length, Handle protectionDomain) {
  ClassDefinition definition;
  definition.bytes = Bytes(bytes, length);
  definition.expectedName = name;
  definition.protectionDomain = protectionDomain;
  return definition;
}

Result<Class*> defineWithSource(Thread& self, std::string_view name, Handle loader, const uint8_t* bytes, jsize length,
                                Handle protectionDomain, std::string_view source) {
  ClassDefinition definition = definitionOf(name, bytes, length, protectionDomain);
  definition.source = source;
  return defineClass(self, Loader::of(loader.get()), definition);
}

Result<Class*> defineThroughLookup(Thread& self, Class* lookup, std::string_view name, const uint8_t* bytes,
                                   jsize length, Handle protectionDomain, bool initialize, jint flags,
                                   Handle classData) {
  constexpr jint kNestmate = 1, kHidden = 2, kStrong = 4, kVmAnnotations = 8;
  if (lookup == nullptr) return raise(self, Error::IllegalArgument, "Lookup class is null");
  ClassDefinition definition = definitionOf(name, bytes, length, protectionDomain);
  definition.source = lookup->name;
  definition.classData = classData;
  definition.isHidden = (flags & kHidden) != 0;
  definition.isWeak = definition.isHidden && (flags & kStrong) == 0;
  definition.isPrivileged = (flags & kVmAnnotations) != 0;
  if ((flags & kNestmate) != 0) definition.nestHost = MOKA_TRY(nestHostOf(self, lookup));

  Class* klass = MOKA_TRY(defineClass(self, *lookup->loader, definition));
  MOKA_TRY(initialize ? ensureInitialized(self, klass) : ensureLinked(self, klass));
  return klass;
}

const AssertionSwitch* lastSwitchFor(std::string_view name, bool isPackage) {
  const AssertionSwitch* last = nullptr;
  for (const AssertionSwitch& candidate : settings().assertionSwitches) {
    if (candidate.isPackage == isPackage && candidate.name == name) last = &candidate;
  }
  return last;
}

// Whether assertions are enabled for a class. A switch for the class itself wins, then that of the nearest enclosing
// package, and then the default.
bool desiredAssertionStatus(Thread& /*self*/, Unused /*classClass*/, Class* klass) {
  if (klass->pool == nullptr) return false;
  if (!settings().assertionSwitches.empty()) {
    std::string fullName = klass->externalName();
    std::string_view name = fullName;
    const AssertionSwitch* found = lastSwitchFor(name, false);
    if (found == nullptr && name.find('.') == name.npos) found = lastSwitchFor("", true);
    for (size_t dot = name.rfind('.'); found == nullptr && dot != name.npos; dot = name.rfind('.')) {
      name = name.substr(0, dot);
      found = lastSwitchFor(name, true);
    }
    if (found != nullptr) return found->enabled;
  }
  return klass->loader->isBoot() ? settings().systemAssertions : settings().userAssertions;
}

Result<void> listSwitches(Thread& self, Handle directives, bool isPackage) {
  std::vector<std::string> names;
  std::vector<bool> states;
  for (const AssertionSwitch& entry : settings().assertionSwitches) {
    if (entry.isPackage != isPackage) continue;
    names.push_back(entry.name);
    states.push_back(entry.enabled);
  }
  Handle enabled = MOKA_TRY(newArray(self, BasicType::Boolean, static_cast<int32_t>(states.size())));
  std::copy(states.begin(), states.end(), enabled->elements<bool>());
  setField(directives, isPackage ? "packageEnabled" : "classEnabled", enabled);
  setField(directives, isPackage ? "packages" : "classes", MOKA_TRY(newStringArray(self, names)));
  return {};
}

Result<Handle> assertionStatusDirectives(Thread& self, Unused /*classLoaderClass*/) {
  Handle directives = MOKA_TRY(newBootInstance(self, "java/lang/AssertionStatusDirectives"));
  MOKA_TRY(listSwitches(self, directives, false));
  MOKA_TRY(listSwitches(self, directives, true));
  setField(directives, "deflt", settings().userAssertions);
  return directives;
}

}  // namespace

MOKA_EXPORT(JVM_AssertionStatusDirectives, assertionStatusDirectives);
MOKA_EXPORT(JVM_DefineClassWithSource, defineWithSource);
MOKA_EXPORT(JVM_DesiredAssertionStatus, desiredAssertionStatus);
MOKA_EXPORT(JVM_FindClassFromBootLoader, findBootClass);
MOKA_EXPORT(JVM_FindClassFromCaller, forName);
MOKA_EXPORT(JVM_FindClassFromClass, findFromClass);
MOKA_EXPORT(JVM_FindLoadedClass, findLoadedClass);
MOKA_EXPORT(JVM_LookupDefineClass, defineThroughLookup);

}  // namespace moka::library
