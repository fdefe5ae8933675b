// jdk.internal.loader.NativeLibraries, and the C helpers that the JDK's libraries expect of libjvm.so.
#include <dlfcn.h>

#include <cstdarg>
#include <cstdio>
#include <mutex>

#include "runtime/base/host.h"
#include "runtime/base/x86/float_mode.h"
#include "runtime/library/jni/jni_support.h"
#include "runtime/link/boot_image.h"

namespace moka::library {

MOKA_C_EXPORT void* JVM_LoadLibrary(const char* path, jboolean throwOnFailure) {
  void* library = dlopen(path, RTLD_LAZY);
  resetFloatMode();  // Loading a library that was built with -ffast-math changes the mode.
  if (library == nullptr && throwOnFailure) {
    std::string reason = dlerror();
    Thread& self = *Thread::current();
    RunningScope running(self);
    HandleScope scope(self);
    raise(self, Error::UnsatisfiedLink, "{}: {}", path, reason);
  }
  return library;
}

MOKA_C_EXPORT void* JVM_LoadZipLibrary() { return boot_image::zipLibrary(); }
MOKA_C_EXPORT void JVM_UnloadLibrary(void* library) { dlclose(library); }
MOKA_C_EXPORT void* JVM_FindLibraryEntry(void* library, const char* symbol) { return dlsym(library, symbol); }
MOKA_C_EXPORT jboolean JVM_IsSupportedJNIVersion(jint version) { return jni::isSupportedVersion(version); }
MOKA_C_EXPORT char* JVM_NativePath(char* path) { return path; }

MOKA_C_EXPORT void* JVM_RawMonitorCreate() { return new std::recursive_mutex; }
MOKA_C_EXPORT void JVM_RawMonitorDestroy(std::recursive_mutex* monitor) { delete monitor; }
MOKA_C_EXPORT void JVM_RawMonitorExit(std::recursive_mutex* monitor) { monitor->unlock(); }

MOKA_C_EXPORT jint JVM_RawMonitorEnter(std::recursive_mutex* monitor) {
  monitor->lock();
  return 0;
}

// Unlike vsnprintf, this returns -1 when the text does not fit.
MOKA_C_EXPORT int jio_vsnprintf(char* buffer, size_t size, const char* format, va_list arguments) {
  if (static_cast<intptr_t>(size) <= 0) return -1;
  int length = std::vsnprintf(buffer, size, format, arguments);
  return static_cast<size_t>(length) < size ? length : -1;
}

MOKA_C_EXPORT int jio_snprintf(char* buffer, size_t size, const char* format, ...) {
  va_list arguments;
  va_start(arguments, format);
  int length = jio_vsnprintf(buffer, size, format, arguments);
  va_end(arguments);
  return length;
}

MOKA_C_EXPORT int jio_vfprintf(FILE* file, const char* format, va_list arguments) {
  return (host::vfprintfHook != nullptr ? host::vfprintfHook : std::vfprintf)(file, format, arguments);
}

MOKA_C_EXPORT int jio_fprintf(FILE* file, const char* format, ...) {
  va_list arguments;
  va_start(arguments, format);
  int length = jio_vfprintf(file, format, arguments);
  va_end(arguments);
  return length;
}

}  // namespace moka::library
