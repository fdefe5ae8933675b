// The class files of the JDK's runtime image, read through the JDK's own libjimage.
#pragma once

#include <string>

#include "runtime/base/byte_reader.h"
#include "runtime/base/low_memory.h"

namespace moka::boot_image {

// Returns what is wrong, or nothing.
std::string open(const std::string& javaHome);

// Empty if the module has no such class.
Bytes read(std::string_view module, std::string_view className, Arena& arena);

}  // namespace moka::boot_image
