// Turns the launcher's options, and those in the environment, into flags and the library's settings.
#pragma once

#include <jni.h>

#include "runtime/base/result.h"

namespace moka {

// Applies all the options, and makes the flags final. The default properties must already be set.
Checked<> applyOptions(const JavaVMInitArgs& arguments);

// Undoes all that applyOptions() did, and clears the library's settings.
void forgetOptions();

}  // namespace moka
