// Making a Class from a class file (JVMS 5.3.5), and the steps that arrays and primitive types share with that.
#pragma once

#include <optional>

#include "runtime/classfile/parser.h"
#include "runtime/link/loader.h"

namespace moka {

// Makes a Class from a class file whose bytes already lie in the group's arena. It loads the supertypes and makes the
// mirror, but does not record the class in its loader. `parsedAhead` spares it the parsing.
Result<Class*> deriveClass(Thread& self, Loader& loader, ClassGroup& group, ClassDefinition definition,
                           std::optional<ParsedClass> parsedAhead = {});

// The checks that a class from this loader and source calls for. `name` may be empty.
ParseOptions parseOptionsFor(Loader& loader, std::string_view name, std::string_view source, bool isPrivileged);

// Parses the class file with those checks, and turns a refusal into a Java error.
Result<ParsedClass> parseFor(Thread& self, Loader& loader, Arena& arena, const ClassDefinition& definition,
                             bool isPrivileged);

// Makes a version of the class in the group, and makes the methods that were parsed ready to be called.
ClassVersion* newVersion(Class* klass, ClassGroup& group, const ParsedClass& parsed, Bytes baseFile);

// Allocates a nearly empty Class in the group's arena, followed by room for a vtable of the given length.
Class* allocateClass(Loader& loader, ClassGroup& group, std::string_view name, Class* super, uint32_t vtableLength);

// Makes the class's java.lang.Class object, and lays out the static fields, which are stored in it.
Result<void> makeMirror(Thread& self, Class* klass, Handle protectionDomain = {}, Handle classData = {});

// Makes the mirrors of the classes that were loaded before java.lang.Class. Later classes get theirs as they are made.
Result<void> makeEarlyMirrors(Thread& self);

// Logs that the class was loaded, and adds it to its group's list of classes. Call it only once the class has won any
// race to define its name.
void announceClass(Class* klass, std::string_view source);

inline std::string_view packageNameOf(std::string_view className) {
  size_t slash = className.rfind('/');
  return className.substr(0, slash == std::string_view::npos ? 0 : slash);
}

// Whether the loader is one with which reflection defines its generated accessors. Only those skip access checks.
bool isAccessorLoader(const Loader& loader);

}  // namespace moka
