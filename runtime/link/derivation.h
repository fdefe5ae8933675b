// Making a Class from a class file (JVMS 5.3.5), and the steps that arrays and primitive types share with that.
#pragma once

#include "runtime/link/loader.h"

namespace moka {

// The bytes already lie in the group's arena. Loads the supertypes and makes the mirror, but records no name.
Result<Class*> deriveClass(Thread& self, Loader& loader, ClassGroup& group, const ClassDefinition& definition);

// Followed by room for a vtable of that length.
Class* allocateClass(Loader& loader, ClassGroup& group, std::string_view name, Class* super, uint32_t vtableLength);

// Also lays out the static fields, which live there.
Result<void> makeMirror(Thread& self, Class* klass, Handle protectionDomain = {}, Handle classData = {});

// Classes get their mirror as they are made, but for those that come before java.lang.Class itself.
Result<void> makeEarlyMirrors(Thread& self);

// Lists a class for ClassGroup::allClasses(), once it is sure to be the one of its name.
void announceClass(Class* klass, std::string_view source);

inline std::string_view packageNameOf(std::string_view className) {
  size_t slash = className.rfind('/');
  return className.substr(0, slash == std::string_view::npos ? 0 : slash);
}

}  // namespace moka
