// Resolving symbolic references (JVMS 5.4.3), and selecting the method that a call runs (JVMS 5.4.6).
#pragma once

#include "runtime/base/result.h"
#include "runtime/object/method.h"

namespace moka {

// By an index into the pool of `from`. A failure is remembered, and thrown again.
Result<Class*> resolveClass(Thread& self, Class* from, int index);
Result<Field*> resolveField(Thread& self, Class* from, int index);
Result<Method*> resolveMethod(Thread& self, Class* from, int index);

// By name, with the errors of resolution. A null `from` skips the access checks. For invokeBasic and linkTo*, the
// result is the primitive for that descriptor.
Result<Field*> resolveField(Thread& self, Class* from, Class* klass, std::string_view name,
                            std::string_view descriptor);
Result<Method*> resolveMethod(Thread& self, Class* from, Class* klass, std::string_view name,
                              std::string_view descriptor);

// The searches alone, through superclasses and interfaces. They return null if nothing is found.
Field* lookupField(Class* klass, std::string_view name, std::string_view descriptor);
Method* lookupMethod(Class* klass, std::string_view name, std::string_view descriptor);

// What a virtual or interface call of `method` runs for a receiver of a linked, concrete class. Null if the class
// does not implement the method's interface. Calling the result may throw a linkage error: see MethodKind.
Method* selectMethod(Class* receiver, Method* method);

// What invokespecial in `from` runs, when it names `klass` and resolves to `method`.
Method* selectSpecial(Class* from, Class* klass, Method* method);

// Swallows the errors that make a class its own host.
Result<Class*> nestHostOf(Thread& self, Class* klass);

// What ldc and its wide forms push. An object is kept in a root slot, which the Value's handle points to.
Result<Value> resolveConstant(Thread& self, Class* from, int index);

// A java.lang.invoke.MethodType.
Result<Handle> makeMethodType(Thread& self, Loader& loader, std::string_view descriptor);

}  // namespace moka
