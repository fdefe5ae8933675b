// Resolving symbolic references to classes, fields and methods (JVMS 5.4.3).
#pragma once

#include "runtime/base/result.h"
#include "runtime/object/method.h"

namespace moka {

// These resolve the entry at `index` in the pool of `from`, and remember the result there. A class that fails to
// resolve is remembered too, and throws the same error again.
Result<Class*> resolveClass(Thread& self, ClassVersion& from, int index);
Result<Field*> resolveField(Thread& self, ClassVersion& from, int index);
Result<Method*> resolveMethod(Thread& self, ClassVersion& from, int index);

// Loads the class for a field descriptor or "V", and checks that `from` may access it.
Result<Class*> resolveType(Thread& self, Class* from, std::string_view descriptor);

// These resolve a member of `klass` by name, and throw the errors of resolution. A null `from` skips the access checks.
// For invokeBasic and the linkTo methods, the result is the primitive for that descriptor.
Result<Field*> resolveField(Thread& self, Class* from, Class* klass, std::string_view name,
                            std::string_view descriptor);
Result<Method*> resolveMethod(Thread& self, Class* from, Class* klass, std::string_view name,
                              std::string_view descriptor);

// Returns the method that an invokespecial in `from` runs, given that it names `klass` and has resolved to `method`. A
// method handle of that kind selects likewise.
Result<Method*> resolveSpecial(Thread& self, Class* from, Class* klass, Method* method);

// These only search a class, its superclasses and its interfaces, with no checks. They return null if nothing is found.
Field* lookupField(Class* klass, std::string_view name, std::string_view descriptor);
Method* lookupMethod(Class* klass, std::string_view name, std::string_view descriptor);

}  // namespace moka
