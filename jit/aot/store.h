// The entries that one run knows: those of the files that it has opened, and those that it has made itself. New records
// go to a scratch file at once, so that they take no memory. Saving writes all that is worth keeping to a new file.
//
// Each program has a file of its own, and the last run to save it wins. Code that was compiled ahead of time is in
// another, which every program reads. The name of a program only chooses the file: any code in it is right wherever its
// Needs are met.
//
// One main class may do quite different work, as a build tool or a test runner does. So it has a file for each variant
// of its command line. A new variant borrows the newest of the others, and takes its place if the work proves alike.
#pragma once

#include <atomic>
#include <deque>
#include <mutex>
#include <unordered_map>

#include "jit/aot/cache_file.h"
#include "jit/aot/cache_folder.h"
#include "runtime/base/mutex.h"

namespace moka::jit::aot {

// An entry, and what this run has found out about it. It is never freed.
struct Item : Source {
  std::atomic<bool> isUsed = false;
  std::atomic<bool> isUnfit = false;    // It cannot serve this run again, but may serve the next.
  std::atomic<bool> isDropped = false;  // It is not to be used or saved.
  std::atomic<uint8_t> tries = 0;
  std::atomic<int64_t> nextTryNanos = 0;
};

class Store {
 public:
  // In place of a program's name, which has no slash.
  static constexpr std::string_view kAheadOfTime = "/code compiled ahead of time";
  static constexpr std::string_view kBootLayer = "/the boot layer";

  // Opens the files, and logs why if it cannot.
  Store(CacheFolder folder, Digest configuration, std::string_view program, std::string_view variant = {});
  const CacheFolder& folder() const { return folder_; }
  // The program's file that was opened, which may be a borrowed one, or else the one that will be saved.
  std::filesystem::path pathInUse() const { return folder_.path() / (own_.file ? own_.name : fileName_); }

  // The items with this key that are not dropped: those of the highest level first, and among them the newest.
  std::vector<Item*> find(uint64_t key);

  // Adds records, and drops the items that they outdate. Returns null if there is no room for them, as is then true for
  // good. The thread is Safe while it writes, so that a slow disk holds up no pause.
  Item* add(Entry entry, Bytes first, Bytes second = {});
  // Whether add() may succeed. It is false for a folder that is read-only.
  bool canAdd();

  // Writes the program's file anew, if that takes much less time than the new entries took to compile, or else if
  // `atAnyCost` is set and there are any. The thread must be Safe.
  void save(bool atAnyCost);

 private:
  // An opened file.
  struct Shelf {
    std::string name;
    DescriptorOwner file;
    std::vector<Item> items;     // Sorted by key.
    std::vector<uint64_t> keys;  // The same, where a search touches less memory.
  };

  std::string prefixOf(std::string_view program) const;
  std::string fileNameOf(std::string_view program, std::string_view variant) const;
  Shelf open(const std::string& name, std::string_view content) const;
  bool continuesOpenedFile() const;
  int scratchFile();
  bool writeToScratch(Source& target, Bytes first, Bytes second);
  void dropOutdatedBy(const Source& added);
  std::vector<Source> entriesToSave(bool keepsUnused);

  const CacheFolder folder_;
  const Digest configuration_;
  const std::string fileName_;
  Shelf own_;
  Shelf aheadOfTime_;

  std::once_flag scratchIsTried_;
  DescriptorOwner scratch_;
  std::atomic<uint64_t> scratchBytes_ = 0;
  std::atomic<bool> hasRoom_ = true;
  std::atomic<int64_t> unsavedMicros_ = 0;
  std::mutex savingMutex_;  // Only Safe threads take it.

  Mutex mutex_{LockRank::Leaf};  // Guards these two.
  std::deque<Item> added_;
  std::unordered_multimap<uint64_t, Item*> addedByKey_;
};

}  // namespace moka::jit::aot
