// Wires the runtime, the collector, the interpreter and the compilers together.
#pragma once

#include <jni.h>

#include "runtime/base/result.h"

namespace moka {

// Applies and checks the options, and reserves the heap. If it fails, forgetOptions() undoes all that it did.
Checked<> configureVm(const JavaVMInitArgs& arguments);

// Starts the VM on the calling thread, which it leaves attached and Running. A failure here cannot be undone, so the
// process cannot try again.
Checked<> startVm();

}  // namespace moka
