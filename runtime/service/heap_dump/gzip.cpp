// It uses the JDK's libzip, because linking zlib would slow every start-up.
#include "runtime/service/heap_dump/gzip.h"

#include <dlfcn.h>

#include "runtime/base/problem.h"
#include "runtime/library/library.h"

namespace moka::heap_dump {

Checked<Gzip> Gzip::forBlocks(size_t blockBytes, int level) {
  using Measure = const char*(size_t inputBytes, size_t * outputBytes, size_t * scratchBytes, int level);
  void* libzip = dlopen((library::settings().javaHome + "/lib/libzip.so").c_str(), RTLD_LAZY);
  if (libzip == nullptr) return problem("Unable to compress the dump: {}", dlerror());
  Gzip gzip;
  gzip.compress_ = reinterpret_cast<Compress*>(dlsym(libzip, "ZIP_GZip_Fully"));
  auto* measure = reinterpret_cast<Measure*>(dlsym(libzip, "ZIP_GZip_InitParams"));
  if (measure == nullptr || gzip.compress_ == nullptr) return Problem{"Unable to compress: libzip.so lacks gzip"};

  size_t outputBytes = 0;
  size_t scratchBytes = 0;
  if (const char* failure = measure(blockBytes, &outputBytes, &scratchBytes, level)) {
    return problem("Unable to compress the dump: {}", failure);
  }
  gzip.level_ = level;
  gzip.firstComment_ = fmt::format("HPROF BLOCKSIZE={}", blockBytes);  // Analysers look for this.
  gzip.output_.resize(outputBytes + gzip.firstComment_.size() + 1);
  gzip.scratch_.resize(scratchBytes);
  return gzip;
}

Checked<std::span<const char>> Gzip::compress(std::span<const char> block, bool isFirst) {
  const char* failure = nullptr;
  size_t bytes = compress_(block.data(), block.size(), output_.data(), output_.size(), scratch_.data(), scratch_.size(),
                           level_, isFirst ? firstComment_.c_str() : nullptr, &failure);
  if (failure != nullptr) return Problem{failure};
  return std::span<const char>(output_.data(), bytes);
}

}  // namespace moka::heap_dump
