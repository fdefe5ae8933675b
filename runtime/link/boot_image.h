// Finds the class files of the boot loader. They come from the JDK's runtime image, which is read through the JDK's own
// libjimage, and from the folders and jars that --patch-module and -Xbootclasspath/a add.
#pragma once

#include <string>

#include "runtime/base/byte_reader.h"
#include "runtime/base/low_memory.h"
#include "runtime/base/result.h"

namespace moka::boot_image {

// Opens the JDK's lib/modules, and the jars that the command line has added.
Checked<> open(const std::string& javaHome);

// These record --patch-module and -Xbootclasspath/a, and must be called before open(). A path is a list of folders and
// jars, separated by colons. forgetPaths() undoes both.
void patchModule(std::string_view module, std::string_view path);
void appendPath(std::string_view path);
void forgetPaths();

// Adds a jar to the path of -Xbootclasspath/a while the VM runs.
Checked<> appendJar(const std::string& path);
// Whether the file can be opened as a jar.
bool isJar(const std::string& path);

// The JDK whose image is open.
const std::string& javaHome();

struct ClassFile {
  Bytes bytes;  // Empty if there is no such class.
  std::string source;
};

// Reads a class of a module into the arena, from a patch of that module or else from the image. If `module` is empty,
// searches the path of -Xbootclasspath/a instead.
ClassFile read(std::string_view module, std::string_view className, Arena& arena);

// Whether the image itself has this class.
bool contains(std::string_view module, std::string_view className);

// The folder or jar of -Xbootclasspath/a from which the package's first class came. Empty if none came from there.
std::string sourceOfAppendedPackage(std::string_view package);

// Loads the JDK's libzip. Returns its handle, or null, and dlerror() then says why.
void* zipLibrary();

}  // namespace moka::boot_image
