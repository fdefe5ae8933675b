// Turns the launcher's options, and those in the environment, into flags and the library's settings.
#pragma once

#include <jni.h>

#include <string>

namespace moka {

// Returns what is wrong with the options, or nothing. The default properties are already set.
std::string applyOptions(const JavaVMInitArgs& arguments);

// Undoes all that applyOptions() did, and clears the library's settings.
void forgetOptions();

}  // namespace moka
