// A library to preload, with which a thread can make its own calls of malloc() for one size fail.
#include <cstddef>

namespace {

[[gnu::tls_model("initial-exec")]] thread_local size_t failingBytes = 0;

}  // namespace

extern "C" void* __libc_malloc(size_t bytes);

// Zero lets all of them succeed again.
extern "C" [[gnu::visibility("default")]] void failMallocOf(size_t bytes) { failingBytes = bytes; }

extern "C" [[gnu::visibility("default")]] void* malloc(size_t bytes) {
  return bytes != 0 && bytes == failingBytes ? nullptr : __libc_malloc(bytes);
}
