// Wires the runtime, the collector, the interpreter and the compilers together.
#pragma once

#include <jni.h>

#include <string>

namespace moka {

// Both steps return what went wrong, or nothing.

// Applies and checks the options, and reserves the heap. If it fails, forgetOptions() undoes all that it did.
std::string configureVm(const JavaVMInitArgs& arguments);

// Starts the VM on the calling thread, which it leaves attached and Running. There is no way back from this.
std::string startVm();

}  // namespace moka
