#include "runtime/link/boot_image.h"

#include <dlfcn.h>

namespace moka::boot_image {
namespace {

void* image;
int64_t (*findResource)(void* image, const char* module, const char* version, const char* name, int64_t* size);
int64_t (*getResource)(void* image, int64_t location, char* buffer, int64_t size);

}  // namespace

std::string open(const std::string& javaHome) {
  void* library = dlopen((javaHome + "/lib/libjimage.so").c_str(), RTLD_NOW);
  if (library == nullptr) return dlerror();
  auto* openImage = reinterpret_cast<void* (*)(const char*, int32_t*)>(dlsym(library, "JIMAGE_Open"));
  findResource = reinterpret_cast<decltype(findResource)>(dlsym(library, "JIMAGE_FindResource"));
  getResource = reinterpret_cast<decltype(getResource)>(dlsym(library, "JIMAGE_GetResource"));
  if (openImage == nullptr || findResource == nullptr || getResource == nullptr) return "libjimage.so lacks a function";
  std::string path = javaHome + "/lib/modules";
  int32_t error = 0;
  image = openImage(path.c_str(), &error);
  return image != nullptr ? "" : "cannot open the runtime image " + path;
}

Bytes read(std::string_view module, std::string_view className, Arena& arena) {
  int64_t size = 0;
  std::string file = std::string(className) + ".class";
  int64_t location = findResource(image, std::string(module).c_str(), "17", file.c_str(), &size);
  if (location == 0) return {};
  std::span<uint8_t> bytes = arena.array<uint8_t>(size);
  getResource(image, location, reinterpret_cast<char*>(bytes.data()), size);
  return bytes;
}

}  // namespace moka::boot_image
