#include "runtime/link/read_ahead.h"

#include <deque>

#include "runtime/base/quiet_thread.h"
#include "runtime/base/text.h"
#include "runtime/link/derivation.h"
#include "runtime/link/metaspace.h"
#include "runtime/link/modules.h"

namespace moka::read_ahead {
namespace {

constexpr size_t kStackBytes = 256 << 10;

struct Entry {
  enum class State : uint8_t { Unread, Ready, Taken };

  std::string_view module;
  std::string_view name;
  std::atomic<State> state = State::Unread;
  ReadClass result;  // The reader's until it is Ready.
};

// Only start() changes these.
std::string lines;
std::deque<Entry> entries;
std::unordered_map<std::string_view, Entry*> entriesByName;

void* readAll(void* /*unused*/) {
  pthread_setname_np(pthread_self(), "Class reader");
  Loader& boot = Loader::boot();
  for (Entry& entry : entries) {
    if (entry.state == Entry::State::Taken) continue;
    if (!metaspace::hasRoomToRun()) break;
    boot_image::ClassFile file = boot_image::read(entry.module, entry.name, boot.arena);
    auto parsed = parseClassFile(file.bytes, boot.arena, parseOptionsFor(boot, entry.name, file.source, true));
    if (!parsed) continue;
    entry.result = {std::move(file), std::move(parsed).take()};
    Entry::State unread = Entry::State::Unread;
    entry.state.compare_exchange_strong(unread, Entry::State::Ready);
  }
  return nullptr;
}

}  // namespace

std::string listLoadedClasses(size_t mostLines) {
  std::string list;
  for (NoSafepointScope still; Class * klass : ClassGroup::allClasses(still)) {
    if (!klass->loader->isBoot() || klass->original == nullptr || klass->isHidden) continue;
    const Module& module = *klass->package->module;
    if (!module.isNamed()) continue;
    list.append(module.name).append("/").append(klass->name).append("\n");
    if (--mostLines == 0) break;
  }
  return list;
}

void start(std::string list) {
  lines = std::move(list);
  entriesByName.reserve(std::ranges::count(lines, '\n'));
  for (std::string_view rest = lines; !rest.empty();) {
    std::string_view name = takeUntil(rest, '\n');
    std::string_view module = takeUntil(name, '/');
    if (Loader::boot().findLoaded(name) != nullptr) continue;
    Entry& entry = entries.emplace_back();
    entry.module = module;
    entry.name = name;
    entriesByName.emplace(name, &entry);
  }
  startQuietThread(readAll, kStackBytes);
}

std::optional<ReadClass> take(std::string_view module, std::string_view name) {
  auto found = entriesByName.find(name);
  if (found == entriesByName.end()) return std::nullopt;
  Entry& entry = *found->second;
  if (entry.module != module || entry.state.exchange(Entry::State::Taken) != Entry::State::Ready) return std::nullopt;
  return std::move(entry.result);
}

}  // namespace moka::read_ahead
