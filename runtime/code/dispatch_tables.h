// Virtual and interface dispatch tables, and selecting the method that a call runs (JVMS 5.4.6).
//
// A vtable holds only methods that classes declare. A call that resolves to an interface's method, also by
// invokevirtual, goes through the receiver's table for that interface.
#pragma once

#include "runtime/object/method.h"

namespace moka {

inline bool isVirtual(const Method& method) {
  return !method.isStatic() && !method.isPrivate() && method.name[0] != '<';
}

// Stands in an interface table for a selected method that is not public. An interface call must then throw
// IllegalAccessError, while a virtual call that uses the same table runs `original`.
struct NotPublicStandIn : Method {
  Low<Method> original;
};

// Whether `method` overrides `inherited` (JVMS 5.4.5). They must have the same signature, and the first one's class
// must be a subclass of the second one's.
bool canOverride(const Method& method, const Method& inherited);

// Looks a method up in the class's superinterfaces (JVMS 5.4.3.3). Of the maximally specific methods, it returns one
// that has a body, or else an abstract one. Returns null if there is none.
Method* findInInterfaces(Class* klass, const Signature& signature);

// An upper bound on the bytes of metadata that fillDispatchTables() allocates for the class.
size_t boundOnDispatchTables(const Class* klass);
// Fills the class's vtable and, if it is concrete, a table for each of its interfaces. For an interface, it only
// numbers the methods. The tables of all supertypes must have been filled already.
void fillDispatchTables(Class* klass);

// Returns the method that a virtual or interface call of `method` runs, for a receiver of a linked, concrete class.
// Returns null if the class does not implement the method's interface. The result may be a stand-in that throws a
// linkage error when it is called: see MethodKind.
Method* selectMethod(Class* receiver, Method* method);

// Like selectMethod(), but for invokevirtual, which may run a method that is not public even if `method` belongs to an
// interface.
Method* selectVirtual(Class* receiver, Method* method);

// Returns the method that invokespecial runs in class `from`, when it names `klass` and resolves to `method`.
Method* selectSpecial(Class* from, Class* klass, Method* method);

}  // namespace moka
