#include "jit/workbench/profile_replay.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "jit/base/output.h"
#include "jit/ir/trap.h"
#include "jit/policy/compiler_events.h"
#include "jit/policy/driver.h"
#include "jit/policy/thresholds.h"
#include "jit/workbench/files.h"
#include "runtime/base/flags.h"
#include "runtime/base/mutex.h"
#include "runtime/base/rules.h"
#include "runtime/bytecode/bytecodes.h"
#include "runtime/bytecode/constant_pool.h"
#include "runtime/code/tiering.h"
#include "runtime/link/site.h"
#include "runtime/object/class_group.h"
#include "runtime/object/events.h"
#include "runtime/object/profile.h"

namespace moka::jit::workbench {
namespace {

// How many calls a method makes in the interpreter before it is compiled early. These calls link its sites and load the
// classes that it needs.
constexpr int32_t kCallsIfOptimized = 10;
constexpr int32_t kCallsIfCompiled = 20;
// A method goes straight to level 3 only if its optimised code was used this much. The others are not worth a place
// among the first compilations, and take the usual way through level 2.
constexpr uint32_t kUsesToSkipProfiling = 5'000;
constexpr uint8_t kRequestsUntilWaiting = 5;
constexpr uint32_t kMaxCount = 1 << 30;  // Loaded counts are capped at this, so that they can grow without overflowing.
constexpr auto kUnresolved = static_cast<uint8_t>(TrapReason::Unresolved);
// Failures of this kind are neither saved nor loaded. They make compiled code throw exceptions without a message, which
// a program can see, and a profile must not change what a program sees.
constexpr auto kRareThrow = static_cast<uint8_t>(TrapReason::RareThrow);

std::string_view asText(Bytes bytes) { return {reinterpret_cast<const char*>(bytes.data()), bytes.size()}; }

// Returns a checksum of the class file, by which a later run recognises the same class. A hidden class's name contains
// numbers that differ between runs, so only its bytecode and the strings without that name count.
std::string fingerprintOf(const Class& klass) {
  Checksum checksum;
  if (!klass.isHidden) {
    checksum.add(asText(klass.original->contents()));
    return checksum.text();
  }
  const ConstantPool& pool = *klass.pool;
  for (int index = 1; index < pool.size(); index++) {
    if (pool.tag(index) != PoolTag::Utf8 || pool.utf8(index).find(pool.text(pool.thisIndex)) != std::string::npos)
      continue;
    checksum.add(pool.utf8(index));
  }
  for (const Method& method : klass.methods) checksum.add(asText(method.code()));
  return checksum.text();
}

// Returns a name for the class that is the same in every run. For a hidden class, the fingerprint replaces the numbers.
std::string stableNameOf(const Class& klass) {
  if (!klass.isHidden) return standardText(klass.name);
  std::string_view name = klass.name.substr(0, klass.name.rfind('+'));
  return standardText(name.substr(0, name.find_last_not_of("0123456789") + 1)) + "+" + fingerprintOf(klass);
}

std::string nameWithDescriptor(const Method& method) {
  return standardText(std::string(method.name).append(method.descriptor));
}

bool isResolved(Method& method, const Instruction& instruction) {
  if (!instruction.info().has(BytecodeInfo::kUsesPool) || method.quickCode == nullptr) return false;
  if (instruction.opcode() <= Bytecode::ldc2_w) return method.pool().resolved<void>(instruction.poolIndex()) != nullptr;
  return siteAt(method, instruction.bci()).state != SiteState::Unlinked;
}

// Saves the classes that one site has seen. Array classes are left out, because a class is put back into a profile when
// it is linked, and an array class never is. They count among the site's "others", unless it saw only arrays, which it
// will soon see again.
void saveTypes(SavedMethod& saved, uint32_t bci, TypeProfile types) {
  SavedMethod::Types site{bci, types.others, types.nulls, {}};
  uint32_t arrays = 0;
  for (int i = 0; i < TypeProfile::kWidth && types.classes[i] != nullptr; i++) {
    if (types.classes[i]->isArray()) {
      arrays += types.counts[i];
    } else {
      site.classes.emplace_back(stableNameOf(*types.classes[i]), types.counts[i]);
    }
  }
  if (!site.classes.empty()) site.others += arrays;
  if (site.others != 0 || site.nulls != 0 || !site.classes.empty()) saved.types.push_back(std::move(site));
}

void saveProfile(SavedMethod& saved, Method& method) {
  MethodProfile& profile = *method.profile;
  saved.hasProfile = true;
  saved.invocations = profile.invocations;
  for (int bci = 0; bci < method.codeLength; bci = Instruction(method.code(), bci).nextBci()) {
    Instruction instruction(method.code(), bci);
    if (isResolved(method, instruction) || hasFailed(method, bci, kUnresolved)) saved.linked.push_back(bci);
    if (profilesTypes(instruction)) saveTypes(saved, bci, profile.typesAt(bci));
    std::span<uint32_t> counts = profile.countsAt(instruction);
    if (std::ranges::any_of(counts, [](uint32_t count) { return count != 0; })) {
      saved.branches.push_back({static_cast<uint32_t>(bci), {counts.begin(), counts.end()}});
    }
  }
}

// Estimates how much optimised code has been used, in calls. Loop iterations are converted to calls in the ratio of
// their thresholds. Code without counters is at the top level, and gets the maximum.
uint32_t usesOf(const CompiledMethod& code) {
  const CodeRecord& record = CodeRecord::of(code);
  if (record.entryCounter == nullptr) return kMaxCount;
  double periods = 0;
  for (const Counter* counter : record.counters) {
    int32_t period = counter == record.entryCounter ? thresholds::callsToLeave(3) : thresholds::turnsToLeave(3);
    periods += counter->overflows + std::max(1 - static_cast<double>(counter->remaining) / period, 0.0);
  }
  return static_cast<uint32_t>(std::min<double>(periods * thresholds::callsToLeave(3), kMaxCount));
}

void saveTierState(SavedMethod& saved, const Method& method) {
  std::lock_guard lock(policyMutex);
  if (TierState::find(method) == nullptr) return;
  const CompiledMethod* code = method.compiled;
  saved.level = std::max(code != nullptr ? code->level : 0, TierState::of(method).hasMatureProfile ? 3 : 0);
  if (saved.level >= kOptimizingLevel)
    saved.uses = code != nullptr && tierAt(code->level).optimizes ? usesOf(*code) : kMaxCount;
  saved.size = static_cast<uint32_t>(TierState::of(method).optimized.size);
  saved.work = static_cast<uint32_t>(std::min<float>(TierState::of(method).optimized.workPerCall, kMaxCount));
}

// Holds a loaded profile, and applies each class's part of it when that class is linked.
class Replay {
 public:
  Mutex mutex{LockRank::Workbench};

  explicit Replay(std::vector<SavedClass> classes) {
    for (SavedClass& saved : classes) {
      for (const SavedMethod& method : saved.methods) {
        for (const SavedMethod::Types& site : method.types) {
          for (const auto& [name, count] : site.classes) receivers_[name];
        }
      }
      saved_.emplace(std::string(saved.name), std::move(saved));
    }
  }

  // Enters a newly linked class into the type profiles that wait for it, and applies its own methods' profiles.
  void noteLinked(Class& klass) {
    std::string name = stableNameOf(klass);
    if (auto named = receivers_.find(name); named != receivers_.end() && !klass.isAbstract()) {
      named->second.klass = &klass;
      for (const Row& row : std::exchange(named->second.waiting, {})) fill(row, klass);
    }
    auto [first, last] = saved_.equal_range(name);
    if (first == last) return;
    std::string fingerprint = fingerprintOf(klass);
    auto entry = std::find_if(first, last, [&](const auto& it) { return it.second.fingerprint == fingerprint; });
    if (entry == last) return;
    std::unordered_map<std::string, Method*> methods;
    for (Method& method : klass.methods) {
      if (method.kind == MethodKind::Bytecode) methods[nameWithDescriptor(method)] = &method;
    }
    for (const SavedMethod& saved : entry->second.methods) {
      if (auto method = methods.find(saved.name); method != methods.end()) apply(saved, *method->second);
    }
  }

  // Called at a method's first call. If the earlier run compiled it, shortens its time in the interpreter.
  void compileEarly(Method& method) {
    auto entry = compiledBefore_.extract(&method);
    if (entry.empty()) return;
    const SavedMethod& saved = *entry.mapped();
    bool skipsProfiling =
        saved.uses >= kUsesToSkipProfiling && method.profile != nullptr && tierAt(topLevel()).optimizes;
    method.invocationBudget =
        std::min(method.invocationBudget, thresholds::scaled(skipsProfiling ? kCallsIfOptimized : kCallsIfCompiled));
    std::lock_guard lock(policyMutex);
    TierState::of(method).requestsUntilWaiting = kRequestsUntilWaiting;
    if (!skipsProfiling) return;
    TierState::of(method).hasMatureProfile = true;
    TierState::of(method).optimized = {.size = static_cast<float>(saved.size),
                                       .workPerCall = static_cast<float>(saved.work)};
  }

  void forgetUnloading() {
    auto isUnloading = [](const Class* klass) { return !klass->group->isReached; };
    std::erase_if(compiledBefore_, [&](const auto& entry) { return isUnloading(entry.first->holder); });
    for (auto& [name, receiver] : receivers_) {
      if (receiver.klass != nullptr && isUnloading(receiver.klass)) receiver.klass = nullptr;
      std::erase_if(receiver.waiting, [&](const Row& row) { return isUnloading(row.holder); });
    }
  }

 private:
  // One class's saved count at one type-profile site. Until that class is linked, the count is kept among the site's
  // "others", so that the site does not seem to have fewer receivers than it has.
  struct Row {
    Class* holder;
    TypeProfile* site;
    uint32_t count;
  };
  struct Receiver {
    Class* klass = nullptr;
    std::vector<Row> waiting;
  };

  static void fill(const Row& row, Class& klass) {
    TypeProfile& site = *row.site;
    for (int i = 0; i < TypeProfile::kWidth; i++) {
      if (site.classes[i] == nullptr) site.classes[i] = &klass;
      if (site.classes[i] != &klass) continue;
      site.counts[i] += row.count;
      site.others -= std::min(site.others, row.count);
      return;
    }
  }

  void applyTypes(const SavedMethod::Types& saved, TypeProfile& site, Class* holder) {
    site.others = std::min(saved.others, kMaxCount);
    site.nulls = std::min(saved.nulls, kMaxCount);
    for (const auto& [name, count] : saved.classes) {
      Row row{holder, &site, std::clamp(count, 1U, kMaxCount)};
      site.others += row.count;
      Receiver& receiver = receivers_[name];
      if (receiver.klass != nullptr) {
        fill(row, *receiver.klass);
      } else {
        receiver.waiting.push_back(row);
      }
    }
  }

  // Copies a saved method's counts and failures into the method. An entry that does not fit the bytecode is skipped.
  void apply(const SavedMethod& saved, Method& method) {
    if (saved.level != 0) compiledBefore_[&method] = &saved;
    for (const auto& [bci, name] : saved.failures) {
      size_t reason = std::ranges::find(kTrapReasonNames, name) - kTrapReasonNames;
      if (reason == std::size(kTrapReasonNames) || reason == kRareThrow || bci >= method.codeLength) continue;
      recordFailure(method, static_cast<int>(bci), reason);
    }
    if (!saved.hasProfile) return;
    MethodProfile& profile = MethodProfile::of(method);
    profile.invocations = std::min(saved.invocations, kMaxCount);
    auto hasCell = [&](uint32_t bci) { return bci < method.codeLength && profile.cells[bci] != nullptr; };
    for (const auto& [bci, counts] : saved.branches) {
      if (!hasCell(bci)) continue;
      std::span<uint32_t> cells = profile.countsAt({method.code(), static_cast<int>(bci)});
      if (cells.size() != counts.size()) continue;
      std::ranges::transform(counts, cells.begin(), [](uint32_t count) { return std::min(count, kMaxCount); });
    }
    for (const SavedMethod::Types& site : saved.types) {
      auto bci = static_cast<int>(site.bci);
      if (hasCell(bci) && profilesTypes({method.code(), bci})) applyTypes(site, profile.typesAt(bci), method.holder);
    }
    // An early compilation may come before these sites are linked in this run. Recording a failure at each makes the
    // code link them as it runs, instead of trapping.
    for (uint32_t bci : saved.linked) {
      if (bci < method.codeLength) recordFailure(method, static_cast<int>(bci), kUnresolved);
    }
  }

  // By name. Several loaders may each have a class of that name.
  std::unordered_multimap<std::string, SavedClass> saved_;
  std::unordered_map<std::string, Receiver> receivers_;
  std::unordered_map<Method*, const SavedMethod*> compiledBefore_;  // Each entry is removed at the method's first call.
};

Replay* replay = nullptr;

}  // namespace

std::vector<SavedClass> currentProfiles() {
  NoSafepointScope still;
  std::map<Method*, std::vector<std::pair<uint32_t, std::string>>> failures;
  for (const Failure& failure : allFailures()) {
    if (failure.reason != kUnresolved && failure.reason != kRareThrow)
      failures[failure.method].emplace_back(failure.bci, kTrapReasonNames[failure.reason]);
  }
  std::vector<SavedClass> classes;
  for (Class* klass : ClassGroup::allClasses(still)) {
    std::vector<SavedMethod> methods;
    for (Method& method : klass->methods) {
      SavedMethod saved;
      saveTierState(saved, method);
      if (method.profile != nullptr) saveProfile(saved, method);
      if (auto failed = failures.find(&method); failed != failures.end()) saved.failures = failed->second;
      if (saved.level == 0 && !saved.hasProfile && saved.failures.empty()) continue;
      std::ranges::sort(saved.failures);
      saved.name = nameWithDescriptor(method);
      methods.push_back(std::move(saved));
    }
    if (!methods.empty()) classes.push_back({stableNameOf(*klass), fingerprintOf(*klass), std::move(methods)});
  }
  return classes;
}

void loadProfiles() {
  ProfileFile file = readProfileFile(std::string(flags::LoadProfile));
  if (!file.classes) {
    return warn(fmt::format("running without the profile {}: {}", flags::LoadProfile, file.classes.error().message));
  }
  replay = new Replay(std::move(file.classes).take());
  events::classLinked.listen([](Thread& /*self*/, Class& klass) {
    std::lock_guard lock(replay->mutex);
    replay->noteLinked(klass);
  });
  compiler_events::firstCall.listen([](Method& method) {
    std::lock_guard lock(replay->mutex);
    replay->compileEarly(method);
  });
  events::classesUnloading.listen([](const WorldStopped& /*world*/, const Unloading& unloading) {
    if (!unloading.classes.empty()) replay->forgetUnloading();
  });
}

}  // namespace moka::jit::workbench
