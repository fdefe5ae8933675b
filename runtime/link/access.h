// Access control (JVMS 5.4.4). Each check throws IllegalAccessError.
#pragma once

#include "runtime/base/result.h"
#include "runtime/object/method.h"

namespace moka {

// Checks that code in `from` may refer to `klass`.
Result<void> checkClassAccess(Thread& self, Class* from, Class* klass);
// Checks that `klass` may name the supertype as its superclass or as one of its interfaces.
Result<void> checkSupertypeAccess(Thread& self, Class* klass, Class* supertype);

// Whether `klass` may extend or implement the supertype. It may not if that is sealed and does not permit it.
bool isPermittedSubtype(const Class* klass, const Class* supertype);

// These check that code in `from` may use a member. `named` is the class through which the member was looked up.
Result<void> checkFieldAccess(Thread& self, Class* from, Class* named, const Field& field);
Result<void> checkMethodAccess(Thread& self, Class* from, Class* named, const Method& method);

// Returns the host of the class's nest. If the class names a host that cannot be resolved or does not list it, the
// class is its own host, and no error is thrown unless it is a VirtualMachineError.
Result<Class*> nestHostOf(Thread& self, Class* klass);

// These describe the module and loader of one class or two, as in "p.A is in unnamed module of loader 'app'". Error
// messages end with this text.
std::string describeModule(const Class* klass);
std::string describeModules(const Class* first, const Class* second);

}  // namespace moka
