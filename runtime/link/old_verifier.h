// Verifies a class file that is older than stack maps, by running the JDK's libverify on it. That library asks about
// the class through the functions of runtime/library/bytecode_verifier.cpp.
#pragma once

#include "runtime/base/result.h"
#include "runtime/object/class.h"

namespace moka {

// Verifies the class with libverify, which may load other classes. Throws VerifyError or ClassFormatError.
Result<void> runLibverify(Thread& self, ClassVersion& version);

// The version that libverify means when it asks this thread about a class.
const ClassVersion& versionForLibverify(const Class* klass);

}  // namespace moka
