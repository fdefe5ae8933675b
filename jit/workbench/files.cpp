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

// A device or a pipe is written to, and never replaced.
bool isSpecial(const fs::path& path) {
  std::error_code ignored;
  return fs::is_other(path, ignored);
}

// A link stays, and its target is replaced.
fs::path targetOf(const fs::path& path) {
  std::error_code error;
  fs::path target = fs::canonical(path, error);
  return error ? path : target;
}

// Others may write to the folder, so they must not be able to foresee the name.
fs::path temporaryFor(const fs::path& target) {
  std::random_device random;
  return fmt::format("{}.{:08x}{:08x}.tmp", target.string(), random(), random());
}

// A regular file must be new, so that nothing is written through a link, and is on the disk afterwards.
std::string writeFile(const fs::path& path, std::string_view content, bool isRegular) {
  std::FILE* file = std::fopen(path.c_str(), isRegular ? "wxe" : "we");
  if (file == nullptr) return std::strerror(errno);
  int error = host::write(file, content);
  if (error == 0 && isRegular && !content.empty() && fsync(fileno(file)) != 0) error = errno;
  std::fclose(file);
  return error != 0 ? host::describeWriteError(error) : "";
}

}  // namespace

std::string checkCanReplace(std::string_view path) {
  std::error_code ignored;
  if (fs::is_directory(path, ignored)) return std::strerror(EISDIR);
  if (isSpecial(path)) return {};
  fs::path temporary = temporaryFor(targetOf(path));
  std::string fault = writeFile(temporary, "", true);
  fs::remove(temporary, ignored);
  return fault;
}

std::string checkCanWrite(std::string_view path) {
  std::error_code ignored;
  if (!fs::is_regular_file(path, ignored)) return checkCanReplace(path);
  return access(std::string(path).c_str(), W_OK) == 0 ? "" : std::strerror(errno);
}

std::string replaceFile(std::string_view path, std::string_view content) {
  if (isSpecial(path)) return writeFile(path, content, false);
  fs::path target = targetOf(path);
  fs::path temporary = temporaryFor(target);
  std::string fault = writeFile(temporary, content, true);
  std::error_code ignored;
  if (fs::exists(target, ignored)) fs::permissions(temporary, fs::status(target, ignored).permissions(), ignored);
  if (fault.empty() && std::rename(temporary.c_str(), target.c_str()) != 0) fault = std::strerror(errno);
  if (!fault.empty()) std::remove(temporary.c_str());
  return fault;
}

void warn(std::string_view message) { host::print(stderr, fmt::format("Warning: {}\n", message)); }

}  // namespace moka::jit::workbench
