// The jmethodIDs that agents see. An id names a method's identity, as in JNI, and stands for whichever body
// is current. A body that a redefinition has made obsolete has an id of its own, with jni::kObsoleteMethod set.
#pragma once

#include <jni.h>

#include "runtime/object/method.h"

namespace moka::jvmti {

// The id of the method that a frame with this body runs. The thread is Running.
jmethodID idOf(Method& body);

// False for null, and for the id of a method whose class has been unloaded. The thread is Running.
bool isValid(jmethodID id);

// The body that a valid id stands for.
Method& bodyOf(jmethodID id);

}  // namespace moka::jvmti
