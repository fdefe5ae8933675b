// Helpers that most of the VM's native methods use, for classes, fields, arrays and strings.
#pragma once

#include <string>
#include <vector>

#include "runtime/heap/allocation.h"
#include "runtime/heap/strings.h"
#include "runtime/library/native_entry.h"
#include "runtime/link/errors.h"
#include "runtime/link/initialization.h"
#include "runtime/link/java_calls.h"
#include "runtime/link/loader.h"
#include "runtime/link/native_binding.h"
#include "runtime/object/heap.h"
#include "runtime/object/well_known.h"

namespace moka::library {

using jni::Unused;

inline Class* classOf(Handle mirror) { return classOfMirror(mirror.get()); }

// Loads and initialises a class of the JDK.
Result<Class*> bootClass(Thread& self, std::string_view name);
// Allocates an instance of a JDK class, without running a constructor.
Result<Handle> newBootInstance(Thread& self, std::string_view className);
// Allocates an instance of any class, without running a constructor. Throws InstantiationException, as reflection does,
// if the class cannot have instances.
Result<Handle> allocateInstance(Thread& self, Class* klass);

// These read and write a field of a JDK class by name, which is too slow for hot paths. For a static field, pass the
// mirror of `holder` as the object.
Value getField(Thread& self, Handle object, Class* holder, std::string_view name);
void setField(Handle object, Class* holder, std::string_view name, Value value);
// These look the field up from the object's own class. Do not use them if that may be a user's subclass, which could
// have a field of the same name.
inline Value getField(Thread& self, Handle object, std::string_view name) {
  return getField(self, object, object->klass(), name);
}
inline void setField(Handle object, std::string_view name, Value value) {
  setField(object, object->klass(), name, value);
}

inline void setElement(Handle array, int32_t index, Handle value) {
  heap::storeElement(array.get(), index, value.get());
}
inline Handle getElement(Thread& self, Handle array, int32_t index) {
  return self.handle(heap::loadElement(array.get(), index));
}

Result<Handle> newArrayFrom(Thread& self, Class* element, const std::vector<Handle>& items);
Result<Handle> newClassArray(Thread& self, const std::vector<Class*>& items);
Result<Handle> newStringArray(Thread& self, const std::vector<std::string>& items);

// Returns the string that an attribute such as Signature or SourceFile points to, or null if it is absent.
Result<Handle> attributeText(Thread& self, const ClassVersion& version, Bytes attribute);

// Returns a Java string's text, or an empty string for null.
std::string textOf(Handle string);
// Like textOf(), but turns dots into slashes, as in the VM's class names.
std::string internalNameOf(Handle string);

Thrown raiseUnsupported(Thread& self, std::string_view feature);

// Bind this to a native method that needs no action in Moka. It fits any list of arguments.
inline void doNothing(Thread& /*self*/) {}

}  // namespace moka::library

// Defines an export that throws UnsupportedOperationException, with its own name in the message.
#define MOKA_EXPORT_UNSUPPORTED(symbol)                                              \
  MOKA_C_EXPORT void* symbol(JNIEnv* env) {                                          \
    ::moka::jni::Entry<::moka::library::raiseUnsupported>::call<void>(env, #symbol); \
    return nullptr;                                                                  \
  }

// Defines an export that libjava imports but never calls, because its native method is bound by bindNative(). That is
// how a function is supplied whose parameters differ between releases.
#define MOKA_EXPORT_BOUND(symbol) MOKA_EXPORT_UNSUPPORTED(symbol)
