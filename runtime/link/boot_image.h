// The class files of the JDK's runtime image, read through the JDK's own libjimage, and of the folders and jars that
// the command line adds to it.
#pragma once

#include <string>

#include "runtime/base/byte_reader.h"
#include "runtime/base/low_memory.h"
#include "runtime/base/result.h"

namespace moka::boot_image {

// Opens the JDK's lib/modules, and the jars that the command line has added.
Checked<> open(const std::string& javaHome);

// --patch-module and -Xbootclasspath/a, before the VM starts. A path is folders and jars, separated by colons.
void patchModule(std::string_view module, std::string_view path);
void appendPath(std::string_view path);
void forgetPaths();

struct ClassFile {
  Bytes bytes;  // Empty if there is no such class.
  std::string source;
};

// With no module, looks along the appended path.
ClassFile read(std::string_view module, std::string_view className, Arena& arena);

// The folder or jar of the appended path that first gave a class of the package, or nothing.
std::string sourceOfAppendedPackage(std::string_view package);

}  // namespace moka::boot_image
