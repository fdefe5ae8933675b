// Reads boot classes from the runtime image, from jars and from folders. The first two go through the JDK's libjimage
// and libzip.
#include "runtime/link/boot_image.h"

#include <dlfcn.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <map>
#include <vector>

#include "runtime/base/jdk.h"
#include "runtime/base/mutex.h"
#include "runtime/base/problem.h"
#include "runtime/base/text.h"

namespace moka::boot_image {
namespace {

constexpr size_t kLargestClassFile = size_t{64} << 20;

struct PathEntry {
  std::string module;  // The module that it patches, or empty for an entry of -Xbootclasspath/a.
  std::string path;
  void* jar = nullptr;
};

void* image;
int64_t (*findResource)(void* image, const char* module, const char* version, const char* name, int64_t* size);
int64_t (*getResource)(void* image, int64_t location, char* buffer, int64_t size);
void* (*openJar)(const char* path, char** error);
void (*closeJar)(void* jar);
void* (*findInJar)(void* jar, const char* name, int32_t* size, int32_t* nameLength);
uint8_t (*readFromJar)(void* jar, void* entry, uint8_t* buffer, char* name);

std::string openedHome;
Mutex mutex(LockRank::Leaf);  // Guards the next two once the VM runs.
std::vector<PathEntry> pathEntries;
// For each package that has been loaded from the appended path, the folder or jar that gave its first class.
std::map<std::string, std::string, std::less<>> appendedPackages;

// Looks a function up in a library. Returns false if either is missing, and dlerror() then says why.
template <typename Function>
bool bind(void* library, const char* name, Function*& function) {
  function = library != nullptr ? reinterpret_cast<Function*>(dlsym(library, name)) : nullptr;
  return function != nullptr;
}

// Opens a jar with the JDK's libzip, which is loaded the first time.
Checked<void*> jarAt(const std::string& path) {
  static const Checked<> kLibrary = []() -> Checked<> {
    void* library = zipLibrary();
    bool isBound = bind(library, "ZIP_Open", openJar) && bind(library, "ZIP_Close", closeJar) &&
                   bind(library, "ZIP_FindEntry", findInJar) && bind(library, "ZIP_ReadEntry", readFromJar);
    return isBound ? Checked<>() : Problem{dlerror()};
  }();
  MOKA_TRY(kLibrary);
  char* error = nullptr;
  if (void* jar = openJar(path.c_str(), &error)) return jar;
  return problem("cannot open the jar {}: {}", path, error != nullptr ? error : "unreadable");
}

// Opens those entries of the paths that are files, as jars. One that does not exist is skipped, as on any class path.
Checked<> openJars() {
  for (PathEntry& entry : pathEntries) {
    if (std::error_code ignored; std::filesystem::is_regular_file(entry.path, ignored))
      entry.jar = MOKA_TRY(jarAt(entry.path));
  }
  return {};
}

std::vector<PathEntry> pathEntriesOf(std::string_view module) {
  std::lock_guard lock(mutex);
  std::vector<PathEntry> entries;
  std::ranges::copy_if(pathEntries, std::back_inserter(entries),
                       [&](const PathEntry& entry) { return entry.module == module; });
  return entries;
}

// Reads a file from a folder or a jar into the arena. The result is empty if it is missing, unreadable or too large.
Bytes readFrom(const PathEntry& entry, const std::string& file, Arena& arena) {
  if (entry.jar != nullptr) {
    int32_t size = 0;
    int32_t nameLength = 0;
    void* found = findInJar(entry.jar, file.c_str(), &size, &nameLength);
    if (found == nullptr || static_cast<size_t>(size) > kLargestClassFile) return {};
    std::span<uint8_t> bytes = arena.array<uint8_t>(size);
    std::string name(nameLength + 1, '\0');
    return readFromJar(entry.jar, found, bytes.data(), name.data()) != 0 ? bytes : Bytes();
  }
  std::string path = entry.path + "/" + file;
  std::error_code error;
  size_t size = std::filesystem::file_size(path, error);
  if (error || size > kLargestClassFile) return {};
  std::span<uint8_t> bytes = arena.array<uint8_t>(size);
  return std::ifstream(path).read(reinterpret_cast<char*>(bytes.data()), std::ssize(bytes)) ? bytes : Bytes();
}

// Returns the file's location and size, which are 0 if it is missing.
std::pair<int64_t, int64_t> findInImage(std::string_view module, const std::string& file) {
  int64_t size = 0;
  std::string release = std::to_string(jdk.release);
  int64_t location =
      module.empty() ? 0 : findResource(image, std::string(module).c_str(), release.c_str(), file.c_str(), &size);
  return {location, size};
}

}  // namespace

void patchModule(std::string_view module, std::string_view path) {
  while (!path.empty()) {
    std::string_view entry = takeUntil(path, ':');
    if (!entry.empty()) pathEntries.push_back({std::string(module), std::string(entry)});
  }
}

void appendPath(std::string_view path) { patchModule("", path); }

Checked<> open(const std::string& javaHome) {
  void* library = dlopen((javaHome + "/lib/libjimage.so").c_str(), RTLD_NOW);
  void* (*openImage)(const char* path, int32_t* error) = nullptr;
  if (!bind(library, "JIMAGE_Open", openImage) || !bind(library, "JIMAGE_FindResource", findResource) ||
      !bind(library, "JIMAGE_GetResource", getResource)) {
    return Problem{dlerror()};
  }
  std::string path = javaHome + "/lib/modules";
  openedHome = javaHome;
  int32_t error = 0;
  image = openImage(path.c_str(), &error);
  if (image == nullptr) return problem("cannot open the runtime image {}", path);
  return openJars();
}

Checked<> appendJar(const std::string& path) {
  void* jar = MOKA_TRY(jarAt(path));
  std::lock_guard lock(mutex);
  pathEntries.push_back({"", path, jar});
  return {};
}

bool isJar(const std::string& path) {
  Checked<void*> jar = jarAt(path);
  if (jar) closeJar(jar.value());
  return !!jar;
}

void forgetPaths() { pathEntries.clear(); }

ClassFile read(std::string_view module, std::string_view className, Arena& arena) {
  std::string file = std::string(className) + ".class";
  for (const PathEntry& entry : pathEntriesOf(module)) {
    Bytes bytes = readFrom(entry, file, arena);
    if (bytes.empty()) continue;
    if (size_t slash = className.rfind('/'); module.empty() && slash != className.npos) {
      std::lock_guard lock(mutex);
      appendedPackages.emplace(className.substr(0, slash), entry.path);
    }
    return {bytes, entry.path};
  }
  auto [location, size] = findInImage(module, file);
  if (location == 0) return {};
  std::span<uint8_t> bytes = arena.array<uint8_t>(size);
  getResource(image, location, reinterpret_cast<char*>(bytes.data()), size);
  return {bytes, "jrt:/" + std::string(module)};
}

bool contains(std::string_view module, std::string_view className) {
  return findInImage(module, std::string(className) + ".class").first != 0;
}

std::string sourceOfAppendedPackage(std::string_view package) {
  std::lock_guard lock(mutex);
  auto found = appendedPackages.find(package);
  return found != appendedPackages.end() ? found->second : "";
}

void* zipLibrary() { return dlopen((openedHome + "/lib/libzip.so").c_str(), RTLD_NOW); }

const std::string& javaHome() { return openedHome; }

}  // namespace moka::boot_image
