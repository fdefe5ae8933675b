#include "jit/policy/saved_code.h"

#include <algorithm>
#include <set>

#include "jit/aot/binding.h"
#include "jit/aot/class_list.h"
#include "jit/aot/configuration.h"
#include "jit/aot/description.h"
#include "jit/aot/profiles.h"
#include "jit/ir/trap.h"
#include "jit/policy/compile_log.h"
#include "jit/policy/driver.h"
#include "jit/policy/installation.h"
#include "jit/policy/llvm_module.h"
#include "jit/policy/requests.h"
#include "jit/policy/thresholds.h"
#include "runtime/base/log.h"
#include "runtime/code/code_cache.h"
#include "runtime/code/code_sweeper.h"
#include "runtime/exec/crash_report.h"
#include "runtime/link/metaspace.h"
#include "runtime/object/events.h"
#include "runtime/object/profile.h"
#include "runtime/thread/safepoint.h"

namespace moka::jit::saved_code {
namespace {

using aot::Item;

// Code that does not fit yet is tried again after this time, which doubles with each try up to a limit.
constexpr int64_t kFirstRetryNanos = 50'000;
constexpr int kMostRetryDoublings = 14;
// LLVM is not asked for a method while its saved code may still come to fit: until the time at which that was compiled
// in its own run, but no longer than this.
constexpr int64_t kMostPatienceMillis = 10'000;
// Each hit prolongs the warm-up by this much. So that lasts a few seconds for a large program, and a moment for a
// small.
constexpr int64_t kWarmUpNanosPerHit = 300'000;

struct Cache {
  Cache(aot::CacheFolder folder, aot::Digest configuration, std::string_view program, std::string_view variant)
      : store(std::move(folder), configuration, program, variant) {}

  aot::Store store;
  aot::Profiles profiles{store};
  aot::ClassList classList{store};
  bool hasAgents = false;
  std::atomic<int> hits[kLevelCount] = {};
  std::atomic<int> compilations[kLevelCount] = {};
  std::atomic<int64_t> sparedLlvmNanos = 0;
  std::atomic<int64_t> warmUpEndNanos = 0;
  std::atomic<int64_t> nextSaveNanos = 0;  // Saves come ever more rarely, because each writes the whole file.
};

Cache* cache = nullptr;

bool serves(const Method& method) {
  return cache != nullptr && aot::isOriginal(method.holder) && !aot::areToolsWatching();
}

void logAbout(const CompileTask& task, std::string_view what, std::string_view reason = {}) {
  if (!log::enabled(log::Tag::AotMethods)) return;
  log::info(log::Tag::AotMethods, "{} {}{} at level {}{}{}", what, task.method->shortName(),
            task.isOsr() ? fmt::format(" @ {}", task.osrBci) : "", task.level, reason.empty() ? "" : ": ", reason);
}

// The saved code that is better than what the method or the task's loop has, the best first.
std::vector<Item*> candidatesFor(const CompileTask& task) {
  Method& method = *task.method;
  if (task.isTrial() || !serves(method) || method.reasonsToInterpret > 0) return {};
  std::vector<Item*> items = cache->store.find(aot::keyOf(method));
  std::erase_if(items, [&](const Item* item) {
    auto level = static_cast<int>(item->entry.level);
    if (level == kInterpreterLevel || item->entry.osrBci != task.osrBci || item->isUnfit) return true;
    // Code that gathers a profile is of no use to a method that has one.
    return (tierAt(task.level).optimizes && !tierAt(level).optimizes) || isSuperseded({&method, level, task.osrBci});
  });
  return items;
}

template <typename Record>
aot::Bound<Record> read(Item& item, int which) {
  std::optional<std::vector<uint8_t>> bytes = aot::readRecord(item, which);
  std::optional<Record> record = bytes ? aot::decode<Record>(*bytes) : std::nullopt;
  if (record) return std::move(*record);
  item.isDropped = true;
  return aot::Miss{"its record is damaged", {}, true};
}

// Whether the code was made without knowing of a failure that this run has seen. That is asked only of a method that
// has lost code already, since a speculation that failed in one caller may well hold in another.
bool repeatsFailure(const CompiledMethod& code) {
  for (Method* body : code.references.bodies) {
    for (Failure failure : failuresOf(*body)) {
      auto isSame = [&](const TrapSite& trap) {
        return trap.method == body && trap.bci == failure.bci && trap.reason == failure.reason;
      };
      if (failure.reason == static_cast<uint8_t>(TrapReason::RareThrow) ||
          std::ranges::any_of(code.image.traps, isSame))
        return true;
    }
  }
  return false;
}

aot::Bound<> install(Thread& self, const CompileTask& task, Item& item, const aot::Needs& needs) {
  auto code = std::make_unique<CompiledMethod>();
  CompilationScope keeping(code->references);
  CompilationScope::use(*task.method);
  aot::Binding binding(self, needs, *task.method);
  MOKA_TRY(binding.check());
  auto saved = MOKA_TRY(read<aot::SavedCode>(item, 1));
  maintainCodeCache(self);

  auto record = std::make_unique<CodeRecord>();
  record->estimate = saved.estimate;
  record->savedAs = &item;
  record->trapsToForgive = thresholds::kTrapsForgivenSavedCode;
  std::vector<void*> counters;
  for (aot::SavedCounter counter : saved.counters)
    counters.push_back(record->newCounter(task.level, counter.bci, counter.lockCount));
  size_t size = saved.bytes.size();
  uint8_t* start = code_cache::allocate(size);
  if (code_cache::takeRefusal() || start == nullptr) return aot::Miss{"the code cache is full"};
  aot::Bound<> relocated = binding.relocate(saved, start, counters, *code);
  if (relocated && TierState::of(*task.method).recompilations > 0 && repeatsFailure(*code))
    relocated = aot::Miss{"it makes a speculation that has failed", {}, true};
  if (!relocated) {
    code_cache::release(start, size);
    return relocated;
  }
  int id = nextCompileId();
  if (jit::install(task, id, code, record, binding.assumptions) == nullptr)
    return aot::Miss{"an assumption has just broken"};
  logCompilation(task, id, "from the AOT cache");
  return {};
}

bool tryToInstall(Thread& self, const CompileTask& task, Item& item) {
  aot::Bound<aot::Needs> needs = read<aot::Needs>(item, 0);
  aot::Bound<> outcome = needs ? install(self, task, item, needs.value()) : needs.error();
  if (!outcome) {
    const aot::Miss& miss = outcome.error();
    if (log::enabled(log::Tag::AotMethods)) logAbout(task, "Missed", fmt::format(fmt::runtime(miss.reason), miss.name));
    if (miss.isFinal && miss.unsteadyField != 0) cache->profiles.noteUnsteady(*task.method, miss.unsteadyField);
    if (miss.isFinal) item.isUnfit = true;
    int doublings = std::min<int>(item.tries, kMostRetryDoublings);
    item.tries = doublings + 1;
    item.nextTryNanos = log::uptimeNanos() + (kFirstRetryNanos << doublings);
    return false;
  }
  logAbout(task, "Installed");
  item.isUsed = true;
  cache->hits[task.level]++;
  cache->warmUpEndNanos = std::max(cache->warmUpEndNanos.load(), log::uptimeNanos()) + kWarmUpNanosPerHit;
  if (tierAt(task.level).usesLlvm()) cache->sparedLlvmNanos += int64_t{item.entry.costMicros} * 1000;
  if (tierAt(task.level).optimizes) {
    for (aot::Index body : needs.value().bodies) {
      aot::SavedMethod method = needs.value().methods[body];
      cache->profiles.markUsed(aot::keyOf(needs.value().classes[method.holder].fingerprint, method.index));
    }
  }
  return true;
}

// A method's profile also holds its unsteady fields, which matter at every level.
void addProfiles(const CompiledMethod& code) {
  Method& root = *code.method;
  bool optimizes = tierAt(code.level).optimizes;
  if (!optimizes && unsteadyFieldsOf(root).empty()) return;
  cache->profiles.save(root, optimizes && !code.isOsr() ? CodeRecord::of(code).estimate : jit::estimateOf(root));
  if (!optimizes) return;
  for (Method* body : std::set<Method*>(code.references.bodies.begin(), code.references.bodies.end())) {
    if (body != &root && body->kind == MethodKind::Bytecode) cache->profiles.save(*body, jit::estimateOf(*body));
  }
}

void finish(Thread& self) {
  bool records = flags::AOTMode == "record";
  if (records) finishRequests(self);
  for (int level = 1; level < kLevelCount; level++)
    log::info(log::Tag::Aot, "Level {}: {} from the cache, {} compiled", level, cache->hits[level].load(),
              cache->compilations[level].load());
  if (!compilesAheadOfTime()) cache->classList.update();
  SafeScope safe(self);
  cache->store.save(records);
}

}  // namespace

bool compilesAheadOfTime() { return flags::AOTMode == "record" && !flags::CompileTheWorld.empty(); }

void start(const Setting& setting) {
  std::error_code hasNoWorkingFolder;
  std::filesystem::path folder =
      flags::AOTCache.empty() ? setting.defaultFolder : std::filesystem::absolute(flags::AOTCache, hasNoWorkingFolder);
  Checked<> isWanted = folder.empty() ? Problem{"there is no folder for it"} : aot::checkIsWanted();
  if (!isWanted) return log::info(log::Tag::Aot, "The cache is off: {}", isWanted.error().message);

  aot::startFingerprinting();
  std::vector<std::string> additions = setting.agents;
  additions.push_back(llvmModuleHeader());
  cache = new Cache(aot::CacheFolder(folder), aot::configurationDigest(additions),
                    compilesAheadOfTime() ? aot::Store::kAheadOfTime : setting.program,
                    compilesAheadOfTime() ? std::string_view() : setting.variant);
  cache->hasAgents = !setting.agents.empty();
  deleteOnCrash(cache->store.pathInUse().native());  // Otherwise a wrong compilation could crash every later run too.
  cache->classList.startReadingAhead();
  events::exiting.listen(finish);
}

const aot::CacheFolder* folderForStartup() {
  return cache != nullptr && !cache->hasAgents ? &cache->store.folder() : nullptr;
}

bool hasCandidate(const CompileTask& task) { return !candidatesFor(task).empty(); }

Outcome reuse(Thread& self, const CompileTask& task, bool insists) {
  Outcome outcome = Outcome::None;
  for (Item* item : candidatesFor(task)) {
    CompileTask saved{task.method, static_cast<int>(item->entry.level), task.osrBci};
    int64_t now = log::uptimeNanos();
    if ((insists || now >= item->nextTryNanos) && metaspace::hasRoomToRun() && tryToInstall(self, saved, *item))
      return saved.level >= task.level ? Outcome::Installed : outcome;
    if (!item->isUnfit && tierAt(task.level).usesLlvm() && saved.level == task.level && flags::BackgroundCompilation &&
        now / 1'000'000 < std::min<int64_t>(item->entry.bornMillis, kMostPatienceMillis))
      outcome = Outcome::Awaited;
  }
  return outcome;
}

void add(const Compilation& compilation, const CompiledMethod& code, int64_t startNanos, int64_t costNanos) {
  Method& method = *code.method;
  if (!serves(method)) return;
  cache->compilations[code.level]++;
  if (!cache->store.canAdd()) return;
  CodeRecord& record = CodeRecord::of(code);
  Checked<aot::Description> described =
      aot::describe(compilation, code, std::vector<const void*>(record.counters.begin(), record.counters.end()));
  if (!described) return logAbout({&method, code.level, code.osrBci}, "Cannot save", described.error().message);
  auto [needs, saved] = std::move(described).take();
  saved.estimate = record.estimate;
  for (const Counter* counter : record.counters) saved.counters.push_back({counter->bci, counter->lockCount});
  aot::Entry entry{.key = aot::keyOf(method),
                   .level = static_cast<uint32_t>(code.level),
                   .osrBci = code.osrBci,
                   .costMicros = static_cast<uint32_t>(costNanos / 1000 + 1),
                   .bornMillis = static_cast<uint32_t>(std::min(startNanos / 1'000'000, kMostPatienceMillis))};
  record.savedAs = cache->store.add(entry, aot::encode(needs), aot::encode(saved));
  if (record.savedAs != nullptr) addProfiles(code);
}

void noteRetired(const CodeRecord& record) {
  if (Item* item = record.savedAs) item->isUnfit = true;
}

void recallProfile(Method& method) {
  if (serves(method)) cache->profiles.recall(method);
}

CodeEstimate estimateOf(Method& method) {
  return serves(method) ? cache->profiles.lessonsOf(method).estimate : CodeEstimate();
}

std::vector<uint32_t> unsteadyFieldsOf(Method& method) {
  return serves(method) ? cache->profiles.lessonsOf(method).unsteadyFields : std::vector<uint32_t>();
}

bool isWarmingUp() {
  int64_t now = log::uptimeNanos();
  return cache != nullptr && now < cache->warmUpEndNanos && now / 1'000'000 < kMostPatienceMillis;
}

int64_t sparedLlvmNanos() { return cache != nullptr ? cache->sparedLlvmNanos.load() : 0; }

void saveWhileIdle() {
  if (cache == nullptr || log::uptimeNanos() < cache->nextSaveNanos) return;
  cache->nextSaveNanos = log::uptimeNanos() * 3 / 2;
  cache->store.save(false);
}

}  // namespace moka::jit::saved_code
