#include "jit/aot/store.h"

#include <algorithm>

#include "runtime/base/flags.h"
#include "runtime/base/host.h"
#include "runtime/base/log.h"
#include "runtime/thread/safepoint.h"

namespace moka::jit::aot {
namespace {

constexpr uint64_t kMostFileBytes = CacheFolder::kMostBytes / 8;
constexpr uint64_t kMostScratchBytes = 2 * kMostFileBytes;
constexpr uint32_t kMostIdleSaves = 32;

// A file is written only if that saves the next run several times as long. These say what writing takes.
constexpr int64_t kLeastGain = 3;
constexpr int64_t kMicrosPerFile = 300;
constexpr int64_t kBytesPerMicro = 1500;

// Whether the first is tried before the second.
bool isBetter(const Item* first, const Item* second) {
  auto rankOf = [](const Item* item) {
    return std::tuple(item->entry.level, !item->isUnfit, item->isUsed.load(), -int64_t{item->entry.idleSaves},
                      item->entry.offset);
  };
  return rankOf(first) > rankOf(second);
}

// Someone who has asked for a record must hear that it is not whole.
void reportLoss(const std::string& message) {
  log::info(log::Tag::Aot, "{}", message);
  if (flags::AOTMode == "record") host::warn(message);
}

}  // namespace

Store::Store(CacheFolder folder, Digest configuration, std::string_view program, std::string_view variant)
    : folder_(std::move(folder)), configuration_(configuration), fileName_(fileNameOf(program, variant)) {
  if (program.starts_with('/')) {
    own_ = open(fileName_, program.substr(1));
    return;
  }
  own_ = open(fileName_, "this program's code");
  if (std::string other = own_.file ? "" : folder_.newestOf(prefixOf(program)); !other.empty() && other != fileName_)
    own_ = open(other, "its code from another command line");
  aheadOfTime_ = open(fileNameOf(kAheadOfTime, {}), kAheadOfTime.substr(1));
}

std::string Store::prefixOf(std::string_view program) const {
  return fmt::format("{:016x}-{:016x}-", Digest::of(program).low, configuration_.low);
}

std::string Store::fileNameOf(std::string_view program, std::string_view variant) const {
  return fmt::format("{}{:08x}{}", prefixOf(program), static_cast<uint32_t>(Digest::of(variant).low),
                     CacheFolder::kSuffix);
}

Store::Shelf Store::open(const std::string& name, std::string_view content) const {
  Shelf shelf;
  auto fill = [&]() -> Checked<> {
    DescriptorOwner file = MOKA_TRY(folder_.open(name));
    std::vector<Entry> index = MOKA_TRY(readIndex(file.get(), configuration_));
    shelf = {name, std::move(file), std::vector<Item>(index.size()), std::vector<uint64_t>(index.size())};
    for (size_t i = 0; i < index.size(); i++) {
      static_cast<Source&>(shelf.items[i]) = {index[i], shelf.file.get()};
      shelf.keys[i] = index[i].key;
    }
    return {};
  };
  Checked<> filled = fill();
  if (filled) {
    log::info(log::Tag::Aot, "Opened {} for {}: {} entries", (folder_.path() / name).native(), content,
              shelf.items.size());
  } else if (log::enabled(log::Tag::Aot)) {
    std::error_code error;
    bool isAbsent = !std::filesystem::exists(folder_.path() / name, error) && !error;
    log::info(
        log::Tag::Aot, "{} {} for {}: {}", isAbsent ? "No" : "Cannot open", (folder_.path() / name).native(), content,
        isAbsent ? "none has been saved with this build, JDK, processor, flags and agents" : filled.error().message);
  }
  return shelf;
}

std::vector<Item*> Store::find(uint64_t key) {
  std::vector<Item*> found;
  auto take = [&](Item& item) {
    if (!item.isDropped) found.push_back(&item);
  };
  for (Shelf* shelf : {&own_, &aheadOfTime_}) {
    size_t i = std::ranges::lower_bound(shelf->keys, key) - shelf->keys.begin();
    for (; i < shelf->keys.size() && shelf->keys[i] == key; i++) take(shelf->items[i]);
  }
  {
    std::lock_guard lock(mutex_);
    for (auto [entry, end] = addedByKey_.equal_range(key); entry != end; ++entry) take(*entry->second);
  }
  // Other threads may change the order meanwhile, which this way of sorting tolerates.
  for (auto next = found.begin(); next != found.end(); ++next)
    std::iter_swap(next, std::min_element(next, found.end(), isBetter));
  return found;
}

int Store::scratchFile() {
  std::call_once(scratchIsTried_, [this] {
    Checked<DescriptorOwner> made = folder_.newScratchFile();
    if (!made)
      return reportLoss(
          fmt::format("Cannot add to the AOT cache {}: {}", folder_.path().native(), made.error().message));
    scratch_ = std::move(made).take();
  });
  return scratch_.get();
}

// A method has one profile. It keeps one older piece of code for each level, which may fit where the new one does not:
// with other input, or before some class is loaded.
void Store::dropOutdatedBy(const Source& added) {
  bool keepsOne = added.entry.level != Entry::kProfileLevel;
  for (Item* item : find(added.entry.key)) {
    bool isProfile = item->entry.level == Entry::kProfileLevel;
    if (item->file == aheadOfTime_.file.get() || item->entry.osrBci != added.entry.osrBci ||
        isProfile != (added.entry.level == Entry::kProfileLevel)) {
      continue;
    }
    if (item->isUnfit || (item->entry.level == added.entry.level && !std::exchange(keepsOne, false)))
      item->isDropped = true;
  }
  std::lock_guard lock(mutex_);
  for (auto [entry, end] = addedByKey_.equal_range(added.entry.key); entry != end;)
    entry = entry->second->isDropped ? addedByKey_.erase(entry) : std::next(entry);
}

bool Store::writeToScratch(Source& target, Bytes first, Bytes second) {
  SafeScope safe(*Thread::current());
  uint64_t offset = scratchBytes_.fetch_add(first.size() + second.size());
  target.file = scratchFile();
  target.entry.offset = offset;
  return target.file >= 0 && offset <= kMostScratchBytes && writeRecords(target, first, second);
}

bool Store::canAdd() {
  SafeScope safe(*Thread::current());
  return hasRoom_ && scratchFile() >= 0;
}

Item* Store::add(Entry entry, Bytes first, Bytes second) {
  Source made{entry, -1};
  if (!hasRoom_ || !writeToScratch(made, first, second)) {
    if (hasRoom_.exchange(false) && made.file >= 0)
      reportLoss("The AOT cache takes no more code: the disk is full, or this run has reached its limit");
    return nullptr;
  }
  dropOutdatedBy(made);
  unsavedMicros_ += entry.costMicros;

  std::lock_guard lock(mutex_);
  Item& item = added_.emplace_back();
  static_cast<Source&>(item) = made;
  item.isUsed = true;
  addedByKey_.emplace(entry.key, &item);
  return &item;
}

// A borrowed file counts as this program's own if the run has used two thirds of the work that went into it.
bool Store::continuesOpenedFile() const {
  int64_t usedMicros = 0;
  int64_t allMicros = 0;
  for (const Item& item : own_.items) {
    allMicros += item.entry.costMicros;
    if (item.isUsed) usedMicros += item.entry.costMicros;
  }
  return own_.name == fileName_ || 3 * usedMicros > 2 * allMicros;
}

std::vector<Source> Store::entriesToSave(bool keepsUnused) {
  std::vector<Source> sources;
  auto take = [&](const Item& item) {
    if (item.isDropped || (!item.isUsed && (!keepsUnused || item.entry.idleSaves == kMostIdleSaves))) return;
    sources.emplace_back(item).entry.idleSaves = item.isUsed ? 0 : item.entry.idleSaves + 1;
  };
  std::ranges::for_each(own_.items, take);
  {
    std::lock_guard lock(mutex_);
    std::ranges::for_each(added_, take);
  }
  std::ranges::stable_sort(sources, {}, [](const Source& source) { return source.entry.idleSaves; });
  uint64_t bytes = 0;
  size_t leftOut = std::erase_if(
      sources, [&](const Source& source) { return (bytes += sizeof(Entry) + source.entry.size()) > kMostFileBytes; });
  if (leftOut != 0)
    reportLoss(
        fmt::format("The AOT cache leaves out {} entries, as a file has at most {} MB", leftOut, kMostFileBytes >> 20));
  return sources;
}

void Store::save(bool atAnyCost) {
  std::lock_guard lock(savingMutex_);
  int64_t gain = unsavedMicros_;
  if (gain == 0) return;
  bool continues = continuesOpenedFile();
  std::vector<Source> sources = entriesToSave(continues);
  int64_t bytes = 0;
  for (const Source& source : sources) bytes += static_cast<int64_t>(source.entry.size());
  if (!atAnyCost && gain < kLeastGain * (kMicrosPerFile + bytes / kBytesPerMicro))
    return log::info(log::Tag::Aot, "Not saving, as only {} ms of compilation are new", gain / 1000);

  unsavedMicros_ -= gain;
  if (Checked<> saved =
          folder_.replace(fileName_, [&](int file) { return writeFile(file, configuration_, sources); })) {
    if (continues && own_.name != fileName_) folder_.remove(own_.name);
    log::info(log::Tag::Aot, "Saved {} entries, {} KB, in {}", sources.size(), bytes >> 10,
              (folder_.path() / fileName_).native());
  } else {
    reportLoss(fmt::format("Cannot save {}: {}", (folder_.path() / fileName_).native(), saved.error().message));
  }
}

}  // namespace moka::jit::aot
