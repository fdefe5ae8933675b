// What the user has asked to happen when the VM runs out of memory, before any OutOfMemoryError is thrown.
#pragma once

#include <string_view>

namespace moka {

// Obeys OnOutOfMemoryError, CrashOnOutOfMemoryError and ExitOnOutOfMemoryError, the first time that it is called.
void reportOutOfMemory(std::string_view message);

}  // namespace moka
