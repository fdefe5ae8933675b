#include "jit/aot/cache_folder.h"

#include <fcntl.h>
#include <sys/random.h>
#include <sys/stat.h>

#include <algorithm>
#include <cstring>
#include <ctime>
#include <vector>

#include "runtime/base/log.h"
#include "runtime/base/problem.h"

namespace moka::jit::aot {
namespace {

constexpr time_t kHour = 3600;
constexpr time_t kLongestDisuse = kHour * 24 * 30;
constexpr std::string_view kDraftPrefix = "draft-";  // A draft that is an hour old was left by a writer that died.

Problem systemProblem() { return {std::strerror(errno)}; }

Checked<struct stat> checkOwner(const DescriptorOwner& file) {
  struct stat status {};
  if (!file || fstat(file.get(), &status) != 0) return systemProblem();
  if (status.st_uid != geteuid() && status.st_uid != 0) return Problem{"it belongs to another user"};
  if ((status.st_mode & (S_IWGRP | S_IWOTH)) != 0) return Problem{"others can write to it"};
  return status;
}

// The name is random, because processes in several containers may have one id.
Checked<std::pair<DescriptorOwner, std::string>> newDraft(int folder) {
  uint64_t random = 0;
  if (getentropy(&random, sizeof random) != 0) return systemProblem();
  std::string name = fmt::format("{}{:016x}{}", kDraftPrefix, random, CacheFolder::kSuffix);
  DescriptorOwner file(openat(folder, name.c_str(), O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, S_IRUSR | S_IWUSR));
  if (!file) return systemProblem();
  return std::pair(std::move(file), name);
}

}  // namespace

Checked<DescriptorOwner> CacheFolder::openFolder() const {
  DescriptorOwner folder(::open(path_.c_str(), O_PATH | O_DIRECTORY | O_CLOEXEC));
  if (Checked<struct stat> owned = checkOwner(folder); !owned) return problem("its folder: {}", owned.error().message);
  return folder;
}

// Without O_NONBLOCK, a pipe in the file's place would stop the VM.
Checked<DescriptorOwner> CacheFolder::open(const std::string& name) const {
  DescriptorOwner folder = MOKA_TRY(openFolder());
  DescriptorOwner file(openat(folder.get(), name.c_str(), O_RDONLY | O_NONBLOCK | O_NOFOLLOW | O_CLOEXEC));
  struct stat status = MOKA_TRY(checkOwner(file));
  if (!S_ISREG(status.st_mode)) return Problem{"it is not a regular file"};
  if (status.st_mtime < std::time(nullptr) - kHour) futimens(file.get(), nullptr);
  return file;
}

Checked<DescriptorOwner> CacheFolder::openForWriting() const {
  std::error_code isReportedByOpen;
  std::filesystem::create_directories(path_.parent_path(), isReportedByOpen);
  mkdir(path_.c_str(), S_IRWXU);
  return openFolder();
}

Checked<DescriptorOwner> CacheFolder::newScratchFile() const {
  DescriptorOwner folder = MOKA_TRY(openForWriting());
  auto [file, name] = MOKA_TRY(newDraft(folder.get()));
  unlinkat(folder.get(), name.c_str(), 0);
  return std::move(file);
}

Checked<> CacheFolder::replace(const std::string& name, const std::function<bool(int file)>& write) const {
  DescriptorOwner folder = MOKA_TRY(openForWriting());
  auto [file, draft] = MOKA_TRY(newDraft(folder.get()));
  bool isWritten = write(file.get());
  // If a rename replaces a file, ext4 first sends the new one to the disk. The checksums make that wait needless.
  if (isWritten) unlinkat(folder.get(), name.c_str(), 0);
  Checked<> outcome;
  if (!isWritten || renameat(folder.get(), draft.c_str(), folder.get(), name.c_str()) != 0) {
    outcome = systemProblem();
    unlinkat(folder.get(), draft.c_str(), 0);
  }
  trim();
  return outcome;
}

std::vector<std::pair<struct stat, std::string>> CacheFolder::newestFirst(std::string_view prefix) const {
  std::vector<std::pair<struct stat, std::string>> files;
  std::error_code isUnreadable;
  for (std::filesystem::directory_iterator entry(path_, isUnreadable), end; entry != end;
       entry.increment(isUnreadable)) {
    std::string name = entry->path().filename();
    struct stat status {};
    if (name.starts_with(prefix) && name.ends_with(kSuffix) && lstat(entry->path().c_str(), &status) == 0)
      files.emplace_back(status, name);
  }
  std::ranges::sort(files, std::greater(),
                    [](const auto& file) { return std::pair(file.first.st_mtime, file.first.st_mtim.tv_nsec); });
  return files;
}

std::string CacheFolder::newestOf(std::string_view prefix) const {
  auto files = newestFirst(prefix);
  return files.empty() ? "" : files.front().second;
}

void CacheFolder::remove(const std::string& name) const {
  Checked<DescriptorOwner> folder = openFolder();
  if (folder && unlinkat(folder.value().get(), name.c_str(), 0) == 0)
    log::info(log::Tag::Aot, "Deleted {}", (path_ / name).native());
}

void CacheFolder::trim() const {
  uint64_t bytes = 0;
  for (const auto& [status, name] : newestFirst("")) {
    bytes += status.st_size;
    time_t lifetime = name.starts_with(kDraftPrefix) ? kHour : kLongestDisuse;
    if (bytes > kMostBytes || status.st_mtime < std::time(nullptr) - lifetime) remove(name);
  }
}

}  // namespace moka::jit::aot
