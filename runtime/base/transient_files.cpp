#include "runtime/base/transient_files.h"

#include <unistd.h>

#include <atomic>
#include <mutex>

namespace moka::transient_files {
namespace {

struct File {
  std::string path;
  pid_t owner;
  File* older;
};

// It has no rank, because a thread may exit whatever it holds.
std::mutex mutex;
bool isExiting = false;
std::atomic<File*> newest = nullptr;

// Native code may call exit() without telling the VM. So may the child of a fork(), which must leave its parent's
// files alone, and may have inherited the mutex locked.
[[gnu::destructor]] void removeAtNativeExit() { removeAllAfterCrash(); }

}  // namespace

bool add(const std::string& path, const std::function<bool()>& create) {
  std::lock_guard lock(mutex);
  if (isExiting || !create()) return false;
  for (File* file = newest; file != nullptr; file = file->older) {
    if (file->path == path) return true;
  }
  newest = new File{path, getpid(), newest};
  return true;
}

void removeAll() {
  std::lock_guard lock(mutex);
  isExiting = true;
  removeAllAfterCrash();
}

void removeAllAfterCrash() {
  for (File* file = newest.exchange(nullptr); file != nullptr; file = file->older) {
    if (file->owner == getpid()) unlink(file->path.c_str());
  }
}

}  // namespace moka::transient_files
