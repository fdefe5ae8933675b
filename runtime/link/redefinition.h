// Gives loaded classes new class files, which may change only the bodies of methods, constants and attributes. Under
// -XX:+AllowRedefinitionToAddDeleteMethods they may also add and delete private methods that are static or final.
// runtime/object/class_version.h describes how the versions of a class live side by side.
#pragma once

#include <span>

#include "runtime/base/result.h"
#include "runtime/object/class.h"

namespace moka {

enum class RedefinitionFault : uint8_t {
  Unmodifiable,
  OutOfMemory,
  BadFormat,
  UnsupportedVersion,
  NamesDiffer,
  FailsVerification,
  HierarchyChanged,
  ClassModifiersChanged,
  AttributeChanged,  // The nest, the record components or the permitted subclasses.
  FieldsChanged,
  MethodAdded,
  MethodDeleted,
  MethodModifiersChanged,
};

struct Redefinition {
  Class* klass;  // The caller keeps it loaded.
  Bytes file;    // For a retransformation it is null, and the agents get the class's base file again.
};

// Arrays, primitive types and hidden classes cannot be redefined.
inline bool isModifiable(const Class& klass) { return klass.current != nullptr && !klass.isHidden; }

// Redefines all of the classes at one moment, or none of them. After a failure an exception may be pending.
Result<void, RedefinitionFault> redefineClasses(Thread& self, std::span<const Redefinition> redefinitions);

}  // namespace moka
