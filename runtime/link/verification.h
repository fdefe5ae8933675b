// Verifying a loaded class: by our type checker, or for a class file without stack maps by the JDK's libverify.
#pragma once

#include "runtime/base/result.h"
#include "runtime/object/class.h"

namespace moka {

// Whether the flags ask for this loader's classes to be checked.
bool verifiesClassesOf(const Loader& loader);

// Returns the name by which the verifiers know the class. A hidden class's has a dot in it, which no class file can
// spell. So only the pool's this_class stands for the hidden class, and its name elsewhere means the loader's ordinary
// class.
std::string nameForVerifiers(const Class* klass);

// Verifies the class if the flags ask for that, which may load other classes. Throws VerifyError or ClassFormatError.
Result<void> verify(Thread& self, ClassVersion& version);

}  // namespace moka
