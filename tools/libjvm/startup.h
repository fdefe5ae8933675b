// Wires the runtime, the collector, the interpreter and the compilers together.
#pragma once

#include <jni.h>

#include <string>

namespace moka {

// Starts the VM on the calling thread, which it leaves attached and Running. Returns what went wrong, or nothing.
std::string startVm(const JavaVMInitArgs& arguments);

}  // namespace moka
