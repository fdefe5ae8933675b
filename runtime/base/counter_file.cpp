#include "runtime/base/counter_file.h"

#include <dirent.h>
#include <fcntl.h>
#include <pwd.h>
#include <sys/file.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include <charconv>
#include <csignal>
#include <cstring>
#include <fstream>
#include <vector>

#include "runtime/base/descriptor_owner.h"
#include "runtime/base/problem.h"
#include "runtime/base/transient_files.h"

namespace moka::counter_file {
namespace {

constexpr std::string_view kFolderPrefix = "hsperfdata_";
constexpr int kReadFlags = O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_NOCTTY | O_CLOEXEC;

// The name of the process's user, or else its number, as in a container that has no entry for it.
std::string userName() {
  std::vector<char> room(size_t{16} << 10);
  passwd entry{};
  passwd* found = nullptr;
  getpwuid_r(geteuid(), &entry, room.data(), room.size(), &found);
  return found != nullptr ? found->pw_name : std::to_string(geteuid());
}

enum class Owner : uint8_t { Us, Anyone };

// Opens a folder of counter files, unless it is a link, or others may write to it.
DescriptorOwner openFolder(const std::string& path, Owner owner) {
  DescriptorOwner folder(open(path.c_str(), kReadFlags | O_DIRECTORY));
  struct stat status {};
  bool isSafe = folder && fstat(folder.get(), &status) == 0 && (status.st_mode & (S_IWGRP | S_IWOTH)) == 0 &&
                (owner == Owner::Anyone || status.st_uid == geteuid());
  return isSafe ? std::move(folder) : DescriptorOwner();
}

std::vector<std::string> namesIn(const std::string& path) {
  std::vector<std::string> names;
  if (DIR* folder = opendir(path.c_str())) {
    while (dirent* entry = readdir(folder)) names.emplace_back(entry->d_name);
    closedir(folder);
  }
  return names;
}

bool isDead(int process) { return kill(process, 0) != 0 && errno == ESRCH; }

bool removeUnlessLocked(const DescriptorOwner& folder, const std::string& name) {
  DescriptorOwner file(openat(folder.get(), name.c_str(), kReadFlags));
  if (file && flock(file.get(), LOCK_EX | LOCK_NB) != 0) return false;
  return unlinkat(folder.get(), name.c_str(), 0) == 0;
}

void removeSocketOf(int process) {
  std::string path = transient_files::socketPathOf(process);
  struct stat status {};
  if (lstat(path.c_str(), &status) == 0 && S_ISSOCK(status.st_mode) && status.st_uid == geteuid()) unlink(path.c_str());
}

// Older JVMs take no lock, so a file is stale only if its process is gone as well. A process that has left its
// counters behind may also have left its socket.
void removeStaleFiles(const DescriptorOwner& folder, const std::string& path) {
  for (const std::string& name : namesIn(path)) {
    int process = 0;
    bool isNumber = std::from_chars(name.data(), name.data() + name.size(), process).ptr == name.data() + name.size();
    if (isNumber && process > 0 && isDead(process) && removeUnlessLocked(folder, name)) removeSocketOf(process);
  }
}

// Writes the whole file, so that a full disk shows now, and not later as a SIGBUS in the mapping.
bool fillWithZeroes(const DescriptorOwner& file, size_t bytes) {
  std::vector<char> zeroes(bytes);
  return write(file.get(), zeroes.data(), bytes) == static_cast<ssize_t>(bytes);
}

// A process in a container has a /tmp of its own, and knows itself by another id. Returns the two.
std::pair<std::string, std::string> placeOf(int process) {
  std::ifstream status(fmt::format("/proc/{}/status", process));
  for (std::string line; std::getline(status, line);) {
    if (!line.starts_with("NSpid:") || line.find('\t') == line.rfind('\t')) continue;
    return {fmt::format("/proc/{}/root/tmp", process), line.substr(line.rfind('\t') + 1)};
  }
  return {"/tmp", std::to_string(process)};
}

}  // namespace

std::span<char> create(size_t bytes) {
  std::string path = fmt::format("/tmp/{}{}", kFolderPrefix, userName());
  mkdir(path.c_str(), 0755);
  DescriptorOwner folder = openFolder(path, Owner::Us);
  if (!folder) return {};

  std::string name = std::to_string(getpid());
  DescriptorOwner file;
  bool isMade = transient_files::add(path + "/" + name, [&] {
    removeUnlessLocked(folder, name);
    file = DescriptorOwner(openat(folder.get(), name.c_str(), O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0600));
    if (!file) return false;
    if (flock(file.get(), LOCK_EX | LOCK_NB) == 0 && fillWithZeroes(file, bytes)) return true;
    unlinkat(folder.get(), name.c_str(), 0);
    return false;
  });
  removeStaleFiles(folder, path);
  // The mapping keeps the file open, and with it the lock.
  void* start = isMade ? mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_SHARED, file.get(), 0) : MAP_FAILED;
  return start != MAP_FAILED ? std::span(static_cast<char*>(start), bytes) : std::span<char>();
}

// A dead process of another user may have had the same id, so the newest file is the right one.
Checked<std::span<char>> mapOf(int process, std::string_view user) {
  if (process < 0 || isDead(process)) return problem("Process not found: {}", process);
  auto [temporaryFolder, name] = placeOf(process);
  DescriptorOwner newest;
  struct stat newestStatus {};
  for (const std::string& folderName : namesIn(temporaryFolder)) {
    if (!folderName.starts_with(kFolderPrefix)) continue;
    if (!user.empty() && folderName.substr(kFolderPrefix.size()) != user) continue;
    DescriptorOwner folder = openFolder(temporaryFolder + "/" + folderName, Owner::Anyone);
    DescriptorOwner file(folder ? openat(folder.get(), name.c_str(), kReadFlags) : -1);
    struct stat status {};
    if (!file || fstat(file.get(), &status) != 0 || !S_ISREG(status.st_mode) || status.st_nlink != 1) continue;
    if (newest && status.st_ctime <= newestStatus.st_ctime) continue;
    newest = std::move(file);
    newestStatus = status;
  }
  if (!newest) return problem("Process {} has no counters that this user may read", process);
  if (newestStatus.st_size == 0 || newestStatus.st_size > INT32_MAX) {
    return problem("The counters of process {} have an impossible size: {}", process, newestStatus.st_size);
  }
  void* start = mmap(nullptr, newestStatus.st_size, PROT_READ, MAP_SHARED, newest.get(), 0);
  if (start == MAP_FAILED) return problem("Cannot map the counters of process {}: {}", process, std::strerror(errno));
  return std::span(static_cast<char*>(start), newestStatus.st_size);
}

}  // namespace moka::counter_file
