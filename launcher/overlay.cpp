// Creates overlays, and renews them when they are out of date.
//
// No process ever sees a half-made overlay: it is built in a draft folder, and then swapped in. Its path stays the same
// over updates of Moka and of the JDK, so that users can keep it in JAVA_HOME.
//
// std::filesystem reports failures by exceptions, so the helpers here do too. The two public functions catch them.
#include "launcher/overlay.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <initializer_list>
#include <set>
#include <stdexcept>
#include <string>

#include "launcher/jdk_release.h"

namespace moka::launcher {
namespace {

namespace fs = std::filesystem;

constexpr const char* kStamp = "lib/moka-stamp";
constexpr const char* kVmFolders[] = {"lib/server", "lib/client"};

// Throws with the present errno, unless a system call has succeeded.
void require(bool succeeded, const char* action, const fs::path& path) {
  if (!succeeded) throw fs::filesystem_error(action, path, std::error_code(errno, std::generic_category()));
}

// Finds or creates Moka's folder in the user's cache. Programs are run from it, so nobody else may write to it.
fs::path privateCache() {
  fs::path folder = userCacheFolder();
  if (folder.empty()) throw std::runtime_error("HOME is not set");
  if (folder.string().find(':') != std::string::npos) {
    throw std::runtime_error("Java cannot run from " + folder.string() + ", which has a colon in it");
  }
  struct stat status {};
  if (stat(folder.c_str(), &status) != 0) {
    fs::create_directories(folder.parent_path());
    require(mkdir(folder.c_str(), S_IRWXU) == 0 || errno == EEXIST, "cannot create", folder);
    require(stat(folder.c_str(), &status) == 0, "cannot read", folder);
  }
  if (status.st_uid != geteuid()) throw std::runtime_error(folder.string() + " belongs to another user");
  if ((status.st_mode & (S_IRWXG | S_IRWXO)) != 0) fs::permissions(folder, fs::perms::owner_all);
  return folder;
}

// A text that identifies the present state of the JDK and of Moka's launcher, made of paths and modification times. An
// overlay stores it, and is out of date once it differs.
std::string stampOf(const fs::path& prefix, const fs::path& jdk) {
  std::string stamp = prefix.string() + ':' + fs::canonical(jdk).string();
  for (const fs::path& part : {jdk, jdk / "bin", jdk / "bin/java", jdk / "lib", jdk / "release", prefix / "bin/moka"}) {
    stamp += ':' + std::to_string(fs::last_write_time(part).time_since_epoch().count());
  }
  return stamp;
}

// The names of a folder's entries, or none if the folder is missing.
std::set<std::string> namesIn(const fs::path& folder) {
  std::set<std::string> names;
  std::error_code absent;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder, absent)) {
    names.insert(entry.path().filename());
  }
  return names;
}

// Whether the overlay has an entry for each of the JDK's and Moka's files. A tool that cleans caches may have removed
// some, and a build may have added a library.
bool isWhole(const fs::path& home, const fs::path& prefix, const fs::path& jdk) {
  auto mirrors = [&](const char* folder, const fs::path& original) {
    return std::ranges::includes(namesIn(home / folder), namesIn(original));
  };
  return mirrors(".", jdk) && mirrors("bin", jdk / "bin") && mirrors("lib", jdk / "lib") &&
         std::ranges::all_of(kVmFolders, [&](const char* folder) { return mirrors(folder, prefix / "lib"); });
}

// Makes a link in `to` for each entry of `from` that `to` does not have yet.
void linkEntries(const fs::path& from, const fs::path& to) {
  for (const fs::path& entry : fs::directory_iterator(from)) {
    fs::path link = to / entry.filename();
    if (!fs::exists(fs::symlink_status(link))) fs::create_symlink(entry, link);
  }
}

// Builds an overlay in `home`.
void populate(const fs::path& home, const fs::path& prefix, const fs::path& jdk) {
  for (const char* folder : kVmFolders) {
    fs::create_directories(home / folder);
    fs::create_symlink("../libjsig.so", home / folder / "libjsig.so");
    linkEntries(prefix / "lib", home / folder);
  }
  fs::path choices = home / "lib/jvm.cfg";
  require(!(std::ofstream(choices) << "-server KNOWN\n-client KNOWN\n").flush().fail(), "cannot write", choices);
  // The launchers are copied. Each finds its home from its own real path, so a link would start the JDK's own VM.
  fs::create_directory(home / "bin");
  fs::copy(jdk / "bin", home / "bin", fs::copy_options::recursive);
  fs::create_symlink(jdk, home / kLinkToJdk);
  linkEntries(jdk / "lib", home / "lib");
  linkEntries(jdk, home);
}

// Locks a folder against other processes that want to renew an overlay in it, for the length of a scope.
class FolderLock {
 public:
  explicit FolderLock(const fs::path& folder)
      : file_(open((folder / "lock").c_str(), O_WRONLY | O_CREAT | O_CLOEXEC, 0600)) {
    require(file_ >= 0 && flock(file_, LOCK_EX) == 0, "cannot write to", folder);
  }
  ~FolderLock() { close(file_); }
  FolderLock(const FolderLock&) = delete;
  FolderLock& operator=(const FolderLock&) = delete;

 private:
  int file_;
};

// Makes the overlay anew, unless it is current.
void update(const fs::path& home, const fs::path& prefix, const fs::path& jdk) {
  fs::path folder = home.parent_path();
  std::string stamp = stampOf(prefix, jdk);
  auto isCurrent = [&] {
    std::error_code absent;
    return fs::read_symlink(home / kStamp, absent).string() == stamp && isWhole(home, prefix, jdk);
  };
  if (isCurrent()) return;
  FolderLock lock(folder);
  if (isCurrent()) return;

  fs::path draft = folder / "draft";
  fs::remove_all(draft);
  populate(draft, prefix, jdk);
  fs::create_symlink(stamp, draft / kStamp);
  // Swap the draft in atomically. That fails if there is no overlay yet, or if the file system cannot exchange names.
  if (renameat2(AT_FDCWD, draft.c_str(), AT_FDCWD, home.c_str(), RENAME_EXCHANGE) != 0) {
    fs::remove_all(home);
    fs::rename(draft, home);
  }
  fs::remove_all(draft);
}

// Returns an up-to-date overlay in the folder. Each pair of a Moka and a JDK has its own, named by a hash of their
// paths.
fs::path overlayIn(const fs::path& folder, const fs::path& prefix, const fs::path& jdk) {
  fs::path home = folder / ("jdk-" + std::to_string(std::hash<std::string>()(prefix.string() + ':' + jdk.string())));
  update(home, prefix, jdk);
  return home;
}

}  // namespace

fs::path userCacheFolder() {
  const char* chosen = std::getenv("XDG_CACHE_HOME");
  if (chosen != nullptr && *chosen == '/') return fs::path(chosen) / "moka";
  const char* home = std::getenv("HOME");
  std::error_code hasNoWorkingFolder;
  fs::path folder = home != nullptr && *home != '\0' ? fs::absolute(home, hasNoWorkingFolder) : "";
  return folder.empty() ? folder : folder / ".cache/moka";
}

Checked<fs::path> findOrCreateOverlay(const fs::path& prefix, const fs::path& jdk) {
  if (!fs::exists(prefix / "lib/libjvm.so")) {
    return Problem{(prefix / "lib/libjvm.so").string() + " is missing; build or install Moka again."};
  }
  std::string cause;
  try {
    return overlayIn(privateCache(), prefix, jdk);
  } catch (const std::runtime_error& error) {
    cause = error.what();
  }
  try {
    // A build folder has its own place for overlays, so that it works for a user without a home folder.
    if (fs::exists(prefix / "jdk")) return overlayIn(prefix / "jdk", prefix, jdk);
  } catch (const std::runtime_error& error) {
    cause += std::string("\nNor in the build folder: ") + error.what();
  }
  return Problem{"cannot keep Moka's JDK home in the cache folder: " + cause +
                 "\nSet XDG_CACHE_HOME to a folder of your own that you can write to."};
}

bool renewIfOutdated(const fs::path& home) {
  std::error_code isNoOverlay;
  fs::path stamp = fs::read_symlink(home / kStamp, isNoOverlay);
  if (isNoOverlay) return false;
  try {
    fs::path prefix = fs::read_symlink(home / "lib/server/libjvm.so").parent_path().parent_path();
    fs::path jdk = fs::read_symlink(home / kLinkToJdk);
    if (stamp.string() == stampOf(prefix, jdk) || !checkRelease(jdk)) return false;
    // Another user, such as root under sudo, must leave no files that the owner cannot replace.
    struct stat status {};
    if (stat(home.c_str(), &status) != 0 || status.st_uid != geteuid()) return false;
    update(fs::canonical(home), prefix, jdk);
    return true;
  } catch (const std::runtime_error&) {
    // Go on with the old overlay. Its links still lead to the JDK's present files, which is nearly always enough.
    return false;
  }
}

}  // namespace moka::launcher
