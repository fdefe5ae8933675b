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

// An interface's table holds this in place of a method that is not public. An interface call of that method fails,
// while a virtual call runs it.
struct NotPublicStandIn : Method {
  Low<Method> original;
};

// For two methods of the same signature, where the first's class is a subclass of the second's.
bool canOverride(const Method& method, const Method& inherited);

// Among the maximally specific methods of the class's superinterfaces (JVMS 5.4.3.3): one with a body, else an
// abstract one, else null.
Method* findInInterfaces(Class* klass, const Signature& signature);

// The most metadata that fillDispatchTables() can take.
size_t boundOnDispatchTables(const Class* klass);
// The supertypes have theirs.
void fillDispatchTables(Class* klass);

// What a virtual or interface call of `method` runs for a receiver of a linked, concrete class. Null if the class
// does not implement the method's interface. Calling the result may throw a linkage error: see MethodKind.
Method* selectMethod(Class* receiver, Method* method);

// The same for a call that is known to be virtual, also if `method` is an interface's.
Method* selectVirtual(Class* receiver, Method* method);

// What invokespecial in `from` runs, when it names `klass` and resolves to `method`.
Method* selectSpecial(Class* from, Class* klass, Method* method);

}  // namespace moka
