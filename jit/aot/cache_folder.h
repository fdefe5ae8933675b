// The folder that holds the cache's files, which any number of processes may use at once, with no locks.
//
// The files hold code that the VM will run. So the folder and each file must belong to this user or to root, and nobody
// else may be able to write to them. Both are checked after they have been opened, so that they cannot be swapped.
#pragma once

#include <sys/stat.h>

#include <filesystem>
#include <functional>
#include <string>
#include <vector>

#include "runtime/base/descriptor_owner.h"
#include "runtime/base/result.h"

namespace moka::jit::aot {

class CacheFolder {
 public:
  static constexpr uint64_t kMostBytes = uint64_t{1} << 30;
  static constexpr std::string_view kSuffix = ".moka-aot";  // No file without it is ever touched.

  explicit CacheFolder(std::filesystem::path path) : path_(std::move(path)) {}
  const std::filesystem::path& path() const { return path_; }

  // Opens a file for reading, and notes that it is still in use.
  Checked<DescriptorOwner> open(const std::string& name) const;

  // The name of the most recently used file whose name begins so. Empty if there is none.
  std::string newestOf(std::string_view prefix) const;
  void remove(const std::string& name) const;

  // Makes a file that has no name. This and the next create the folder if need be, and fail unless it is the user's
  // own.
  Checked<DescriptorOwner> newScratchFile() const;

  // Replaces a file by what `write` puts in a new one. A reader sees the old file, the new one or none. Then deletes
  // the files that have been unused for long, and the least recently used while the folder is too large.
  Checked<> replace(const std::string& name, const std::function<bool(int file)>& write) const;

 private:
  Checked<DescriptorOwner> openFolder() const;
  Checked<DescriptorOwner> openForWriting() const;
  std::vector<std::pair<struct stat, std::string>> newestFirst(std::string_view prefix) const;
  void trim() const;

  std::filesystem::path path_;
};

}  // namespace moka::jit::aot
