#include "jit/workbench/files.h"

#include <fmt/core.h>
#include <unistd.h>

#include <cstring>
#include <filesystem>
#include <random>

#include "runtime/base/host.h"

namespace moka::jit::workbench {
namespace {

namespace fs = std::filesystem;

// Whether the path is a device, a pipe or the like. Such a file is written in place, and never replaced.
bool isSpecial(const fs::path& path) {
  std::error_code ignored;
  return fs::is_other(path, ignored);
}

// Follows symbolic links, so that a link stays and its target is what gets replaced.
fs::path targetOf(const fs::path& path) {
  std::error_code error;
  fs::path target = fs::canonical(path, error);
  return error ? path : target;
}

// Returns a name for a temporary file beside the target. It is random because others may be able to write to the
// folder, and must not be able to predict it.
fs::path temporaryFor(const fs::path& target) {
  std::random_device random;
  return fmt::format("{}.{:08x}{:08x}.tmp", target.string(), random(), random());
}

// Writes a whole file. A regular file must not exist yet, so that nothing is written through a planted link, and it is
// synced to the disk.
Checked<> writeFile(const fs::path& path, std::string_view content, bool isRegular) {
  std::FILE* file = std::fopen(path.c_str(), isRegular ? "wxe" : "we");
  if (file == nullptr) return Problem{std::strerror(errno)};
  int error = host::write(file, content);
  if (error == 0 && isRegular && !content.empty() && fsync(fileno(file)) != 0) error = errno;
  std::fclose(file);
  if (error != 0) return Problem{host::describeWriteError(error)};
  return {};
}

}  // namespace

Checked<> checkCanReplace(std::string_view path) {
  std::error_code ignored;
  if (fs::is_directory(path, ignored)) return Problem{std::strerror(EISDIR)};
  if (isSpecial(path)) return {};
  fs::path temporary = temporaryFor(targetOf(path));
  Checked<> written = writeFile(temporary, "", true);
  fs::remove(temporary, ignored);
  return written;
}

Checked<> checkCanWrite(std::string_view path) {
  std::error_code ignored;
  if (!fs::is_regular_file(path, ignored)) return checkCanReplace(path);
  if (access(std::string(path).c_str(), W_OK) != 0) return Problem{std::strerror(errno)};
  return {};
}

Checked<> replaceFile(std::string_view path, std::string_view content) {
  if (isSpecial(path)) return writeFile(path, content, false);
  fs::path target = targetOf(path);
  fs::path temporary = temporaryFor(target);
  Checked<> written = writeFile(temporary, content, true);
  std::error_code ignored;
  if (fs::exists(target, ignored)) fs::permissions(temporary, fs::status(target, ignored).permissions(), ignored);
  if (written && std::rename(temporary.c_str(), target.c_str()) != 0) written = Problem{std::strerror(errno)};
  if (!written) std::remove(temporary.c_str());
  return written;
}

void warn(std::string_view message) { host::print(stderr, fmt::format("Warning: {}\n", message)); }

}  // namespace moka::jit::workbench
