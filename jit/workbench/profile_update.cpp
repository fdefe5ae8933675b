#include "jit/workbench/profile_update.h"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>
#include <map>
#include <unordered_map>

#include "jit/workbench/files.h"
#include "runtime/base/problem.h"

namespace moka::jit::workbench {
namespace {

namespace fs = std::filesystem;

// Keeps the higher level and use count of the two entries. A short run loads a method's counts, but may never call it
// often enough to compile it again.
void keepProgress(SavedMethod& method, const SavedMethod& earlier) {
  if (method.level < earlier.level) {
    method.level = earlier.level;
    method.size = earlier.size;
    method.work = earlier.work;
  }
  method.uses = std::max(method.uses, earlier.uses);
}

void addEarlierMethods(SavedClass& fresh, const SavedClass& earlier, bool keepsProgress) {
  std::unordered_map<std::string, size_t> indexByName;
  for (size_t i = 0; i < fresh.methods.size(); i++) indexByName[fresh.methods[i].name] = i;
  for (const SavedMethod& method : earlier.methods) {
    if (auto found = indexByName.find(method.name); found == indexByName.end()) {
      fresh.methods.push_back(method);
    } else if (keepsProgress) {
      keepProgress(fresh.methods[found->second], method);
    }
  }
}

// Merges the file's classes into this run's. An earlier class is dropped only if this run had a different class file of
// the same name.
void addEarlierClasses(std::vector<SavedClass>& fresh, std::vector<SavedClass> earlier, bool keepsProgress) {
  std::map<std::string, std::map<std::string, size_t>> indexByNameAndFingerprint;
  for (size_t i = 0; i < fresh.size(); i++) indexByNameAndFingerprint[fresh[i].name].emplace(fresh[i].fingerprint, i);
  for (SavedClass& saved : earlier) {
    auto named = indexByNameAndFingerprint.find(saved.name);
    if (named == indexByNameAndFingerprint.end()) {
      fresh.push_back(std::move(saved));
    } else if (auto same = named->second.find(saved.fingerprint); same != named->second.end()) {
      addEarlierMethods(fresh[same->second], saved, keepsProgress);
    }
  }
}

// Copies a file that is no valid profile to a new name ending in .old, before it is overwritten. It may be the user's
// edit of a profile, or some other file that was named by mistake. `fault` says what is wrong with it.
Checked<> backUp(const std::string& path, const std::string& fault) {
  std::error_code error;
  std::string copy = path + ".old";
  for (int number = 2; fs::exists(fs::symlink_status(copy, error)); number++)
    copy = fmt::format("{}.old{}", path, number);
  if (!fs::copy_file(path, copy, error)) return problem("{}, and it cannot be copied: {}", fault, error.message());
  warn(fmt::format("-XX:SaveProfile keeps the former {} as {}: {}", path, copy, fault));
  return {};
}

}  // namespace

Checked<> updateProfileFile(const std::string& path, std::vector<SavedClass> fresh, bool beganFromProfile) {
  std::error_code ignored;
  if (fs::is_regular_file(path, ignored) && !fs::is_empty(path, ignored)) {
    ProfileFile earlier = readProfileFile(path);
    if (earlier.isOfOtherVersion) return earlier.classes.error();
    if (earlier.classes) {
      addEarlierClasses(fresh, std::move(earlier.classes).take(), beganFromProfile);
    } else {
      MOKA_TRY(backUp(path, earlier.classes.error().message));
    }
  }
  return replaceFile(path, profileText(fresh));
}

}  // namespace moka::jit::workbench
