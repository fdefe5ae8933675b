// Resolving symbolic references to classes, fields and methods (JVMS 5.4.3).
#pragma once

#include "runtime/base/result.h"
#include "runtime/object/method.h"

namespace moka {

// By an index into the pool of `from`. A failure is remembered, and thrown again.
Result<Class*> resolveClass(Thread& self, Class* from, int index);
Result<Field*> resolveField(Thread& self, Class* from, int index);
Result<Method*> resolveMethod(Thread& self, Class* from, int index);

// The class of a field descriptor, or of V, which `from` must be able to access.
Result<Class*> resolveType(Thread& self, Class* from, std::string_view descriptor);

// By name, with the errors of resolution. A null `from` skips the access checks. For invokeBasic and linkTo*, the
// result is the primitive for that descriptor.
Result<Field*> resolveField(Thread& self, Class* from, Class* klass, std::string_view name,
                            std::string_view descriptor);
Result<Method*> resolveMethod(Thread& self, Class* from, Class* klass, std::string_view name,
                              std::string_view descriptor);

// What invokespecial in `from` runs, or a handle of that kind, when it names `klass` and has resolved to `method`.
Result<Method*> resolveSpecial(Thread& self, Class* from, Class* klass, Method* method);

// The searches alone, through superclasses and interfaces. They return null if nothing is found.
Field* lookupField(Class* klass, std::string_view name, std::string_view descriptor);
Method* lookupMethod(Class* klass, std::string_view name, std::string_view descriptor);

}  // namespace moka
