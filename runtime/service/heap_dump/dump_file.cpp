#include "runtime/service/heap_dump/dump_file.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <sys/stat.h>

#include <cstring>

#include "runtime/base/problem.h"
#include "runtime/library/library.h"

namespace moka::heap_dump {
namespace {

constexpr size_t kRoomForComment = 1024;

}  // namespace

// An old file is removed rather than emptied, because others may be allowed to read it, or have it open.
Checked<> DumpFile::create(const std::string& path, bool mayOverwrite, int gzipLevel) {
  if (path.empty() || path.find('\0') != path.npos) return Problem{"Unable to create the dump: its name is no path"};
  path_ = path;
  gzipLevel_ = gzipLevel;
  if (gzipLevel > 0) MOKA_TRY(prepareToCompress());
  if (struct stat old{}; mayOverwrite && lstat(path.c_str(), &old) == 0) {
    if (!S_ISREG(old.st_mode)) return problem("Unable to replace {}: it is not a regular file", path);
    if (unlink(path.c_str()) != 0) return problem("Unable to replace {}: {}", path, std::strerror(errno));
  }
  file_ = DescriptorOwner(open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, S_IRUSR | S_IWUSR));
  if (!file_) return problem("Unable to create {}: {}", path, std::strerror(errno));
  return {};
}

// It uses the JDK's library, because linking zlib would slow every start-up.
Checked<> DumpFile::prepareToCompress() {
  using Measure = const char*(size_t inputBytes, size_t * outputBytes, size_t * scratchBytes, int level);
  void* libzip = dlopen((library::settings().javaHome + "/lib/libzip.so").c_str(), RTLD_LAZY);
  if (libzip == nullptr) return problem("Unable to compress the dump: {}", dlerror());
  auto* measure = reinterpret_cast<Measure*>(dlsym(libzip, "ZIP_GZip_InitParams"));
  compress_ = reinterpret_cast<Compress*>(dlsym(libzip, "ZIP_GZip_Fully"));
  size_t outputBytes = 0;
  size_t scratchBytes = 0;
  const char* failure = measure != nullptr && compress_ != nullptr
                            ? measure(kBlockBytes, &outputBytes, &scratchBytes, gzipLevel_)
                            : "the JDK's libzip.so lacks gzip";
  if (failure != nullptr) return problem("Unable to compress the dump: {}", failure);
  compressed_.resize(outputBytes + kRoomForComment);
  scratch_.resize(scratchBytes);
  return {};
}

// Analysers read the size of the blocks from the first member's comment.
std::span<const char> DumpFile::compress(std::span<const char> block) {
  std::string comment = fmt::format("HPROF BLOCKSIZE={}", kBlockBytes);
  const char* failure = nullptr;
  size_t bytes = compress_(block.data(), block.size(), compressed_.data(), compressed_.size(), scratch_.data(),
                           scratch_.size(), gzipLevel_, bytes_ == 0 ? comment.c_str() : nullptr, &failure);
  if (failure != nullptr) failure_ = failure;
  return {compressed_.data(), bytes};
}

void DumpFile::write(std::span<const char> block) {
  if (gzipLevel_ > 0 && failure_.empty()) block = compress(block);
  while (!block.empty() && failure_.empty()) {
    ssize_t written = ::write(file_.get(), block.data(), block.size());
    if (written < 0 && errno != EINTR) failure_ = std::strerror(errno);
    if (written <= 0) continue;
    block = block.subspan(written);
    bytes_ += written;
  }
}

Checked<uint64_t> DumpFile::finish() {
  if (close(file_.release()) != 0 && failure_.empty()) failure_ = std::strerror(errno);
  if (!failure_.empty()) return problem("Dump file {} is incomplete: {}", path_, failure_);
  return bytes_;
}

}  // namespace moka::heap_dump
