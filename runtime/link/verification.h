// Verifying a loaded class: by our type checker, or for a class file without stack maps by the JDK's libverify.
#pragma once

#include "runtime/base/result.h"
#include "runtime/object/class.h"

namespace moka {

// Whether the flags ask for this loader's classes to be checked.
bool verifiesClassesOf(const Loader& loader);

// What the verifiers call the class. That of a hidden class has a dot, so no class file can spell it: only the pool's
// this_class stands for it, while the same text elsewhere names the loader's ordinary class.
std::string nameForVerifiers(const Class* klass);

// May load classes. Throws VerifyError or ClassFormatError.
Result<void> verify(Thread& self, Class* klass);

}  // namespace moka
