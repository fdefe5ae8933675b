// What nearly every native method needs.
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
// An instance of it, on which no constructor has run.
Result<Handle> newBootInstance(Thread& self, std::string_view className);
// The same for any class, with the InstantiationException of reflection.
Result<Handle> allocateInstance(Thread& self, Class* klass);

// Fields of the JDK's classes by name, for paths that are not hot. A mirror stands for the statics of `holder`.
Value getField(Thread& self, Handle object, Class* holder, std::string_view name);
void setField(Handle object, Class* holder, std::string_view name, Value value);
// For an object whose class is not a user's subclass, which could have a field of the same name.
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

// Null for an attribute that is absent.
Result<Handle> attributeBytes(Thread& self, Bytes attribute);
// The text that an attribute such as Signature or SourceFile points to, or null.
Result<Handle> attributeText(Thread& self, Class* klass, Bytes attribute);

// Empty for null.
std::string textOf(Handle string);
// The same, with dots turned into slashes.
std::string internalNameOf(Handle string);

Thrown raiseUnsupported(Thread& self, std::string_view feature);

// For a native method that the VM has nothing to do in, whatever its arguments.
inline void doNothing(Thread& /*self*/) {}

}  // namespace moka::library

// An export that throws UnsupportedOperationException with its own name.
#define MOKA_EXPORT_UNSUPPORTED(symbol)                                              \
  MOKA_C_EXPORT void* symbol(JNIEnv* env) {                                          \
    ::moka::jni::Entry<::moka::library::raiseUnsupported>::call<void>(env, #symbol); \
    return nullptr;                                                                  \
  }
