#include "jit/aot/profiles.h"

#include <algorithm>
#include <bit>

#include "jit/ir/trap.h"
#include "runtime/object/profile.h"

namespace moka::jit::aot {
namespace {

static_assert(std::size(SavedProfile::Types{}.classes) == TypeProfile::kWidth);

// After this many calls, a run's own profile is a better guide than one that may come from other work.
constexpr uint32_t kCallsOfMatureProfile = 1000;

void addCount(uint32_t& counter, uint32_t saved) { counter += std::min(saved, uint32_t{1} << 30); }

// What is not linked depends on how far a run has come. And a shared exception has no message or stack trace, which a
// program must not see before it has thrown that often itself.
bool outlastsRun(TrapReason reason) { return reason != TrapReason::Unresolved && reason != TrapReason::RareThrow; }

SavedProfile capture(Method& method) {
  SavedProfile saved;
  saved.holder = fingerprintOf(method.holder);
  for (Failure failure : failuresOf(method)) {
    if (outlastsRun(static_cast<TrapReason>(failure.reason))) saved.failures.push_back({failure.bci, failure.reason});
  }
  const MethodProfile* profile = method.profile;
  if (profile == nullptr) return saved;
  saved.invocations = profile->invocations;
  saved.counts.assign(profile->allCounts.begin(), profile->allCounts.end());
  for (size_t index = 0; index < profile->allTypes.size(); index++) {
    TypeProfile site = profile->allTypes[index];
    if (site.classes[0] == nullptr && site.nulls == 0) continue;
    SavedProfile::Types& types = saved.types.emplace_back(SavedProfile::Types{{}, {}, site.others, site.nulls, index});
    for (int row = 0; row < TypeProfile::kWidth && site.classes[row] != nullptr; row++) {
      types.classes[row] = fingerprintOf(site.classes[row]);
      types.counts[row] = std::max(site.counts[row], 1U);
    }
  }
  return saved;
}

// Counts matter only by their magnitude, and by which of them are zero.
uint64_t shapeOf(const SavedProfile& saved) {
  Digester digester;
  digester.add(std::bit_width(saved.invocations) / 4);
  digester.add(std::bit_width(static_cast<uint32_t>(saved.estimate.size)));
  digester.add(saved.failures.size() + saved.unsteadyFields.size());
  digester.add(std::ranges::count(saved.counts, 0));
  for (const SavedProfile::Types& types : saved.types)
    digester.add((types.counts[1] != 0) + (types.others != 0) + (types.nulls != 0));
  return digester.digest().low;
}

void addRow(TypeProfile& site, Class* klass, uint32_t count) {
  for (int row = 0; row < TypeProfile::kWidth; row++) {
    if (site.classes[row] == nullptr) site.classes[row] = klass;
    if (site.classes[row] == klass) return addCount(site.counts[row], count);
  }
  addCount(site.others, count);
}

// A class that is not loaded is left out, as if the site had not seen it yet. So are the other classes then, because
// the site may have seen them in another program.
void addTypes(TypeProfile& site, const SavedProfile::Types& saved, const Loader* loader) {
  bool hasAll = true;
  for (int row = 0; row < TypeProfile::kWidth && saved.counts[row] != 0; row++) {
    std::vector<Class*> twins = classesWith(saved.classes[row], loader);
    hasAll &= !twins.empty();
    if (!twins.empty()) addRow(site, twins.back(), saved.counts[row]);
  }
  if (hasAll) addCount(site.others, saved.others);
  addCount(site.nulls, saved.nulls);
}

}  // namespace

Item* Profiles::itemOf(uint64_t key) {
  std::vector<Item*> items = store_.find(key);
  return !items.empty() && items.back()->entry.level == Entry::kProfileLevel ? items.back() : nullptr;
}

void Profiles::markUsed(uint64_t key) {
  if (Item* item = itemOf(key)) item->isUsed = true;
}

std::optional<SavedProfile> Profiles::read(Method& method) {
  Item* item = isOriginal(method.holder) ? itemOf(keyOf(method)) : nullptr;
  if (item == nullptr) return std::nullopt;
  std::optional<std::vector<uint8_t>> bytes = readRecord(*item, 0);
  std::optional<SavedProfile> saved = bytes ? decode<SavedProfile>(*bytes) : std::nullopt;
  if (!saved || saved->holder != fingerprintOf(method.holder)) {
    item->isDropped = true;
    return std::nullopt;
  }
  item->isUsed = true;
  std::lock_guard lock(mutex_);
  lessons_.try_emplace(item->entry.key, Lessons{saved->estimate, saved->unsteadyFields});
  return saved;
}

void Profiles::save(Method& method, CodeEstimate estimate) {
  recall(method);
  SavedProfile saved = capture(method);
  saved.estimate = estimate;
  saved.unsteadyFields = lessonsOf(method).unsteadyFields;
  if (saved.counts.empty() && saved.types.empty() && saved.failures.empty() && saved.unsteadyFields.empty() &&
      saved.invocations == 0)
    return;
  Entry entry{.key = keyOf(method), .profileShape = shapeOf(saved)};
  Item* earlier = itemOf(entry.key);
  if (earlier == nullptr || earlier->entry.profileShape != entry.profileShape) store_.add(entry, encode(saved));
}

void Profiles::recall(Method& method) {
  if (std::atomic_ref(method.wasRecalled).exchange(true)) return;
  std::optional<SavedProfile> saved = read(method);
  if (!saved) return;
  for (SavedProfile::Failure failure : saved->failures) recordFailure(method, failure.bci, failure.reason);
  if (saved->invocations == 0 && saved->counts.empty()) return;
  MethodProfile& profile = MethodProfile::of(method);
  if (profile.invocations >= kCallsOfMatureProfile || saved->counts.size() != profile.allCounts.size()) return;
  addCount(profile.invocations, saved->invocations);
  for (size_t i = 0; i < saved->counts.size(); i++) addCount(profile.allCounts[i], saved->counts[i]);
  for (const SavedProfile::Types& types : saved->types) {
    if (types.index < profile.allTypes.size()) addTypes(profile.allTypes[types.index], types, method.holder->loader);
  }
}

Profiles::Lessons Profiles::lessonsOf(Method& method) {
  if (!isOriginal(method.holder)) return {};
  uint64_t key = keyOf(method);
  if (std::lock_guard lock(mutex_); lessons_.contains(key)) return lessons_[key];
  std::optional<SavedProfile> saved = read(method);
  return saved ? Lessons{saved->estimate, saved->unsteadyFields} : Lessons();
}

void Profiles::noteUnsteady(Method& method, uint32_t field) {
  Lessons lessons = lessonsOf(method);
  if (std::ranges::count(lessons.unsteadyFields, field) != 0) return;
  lessons.unsteadyFields.push_back(field);
  uint64_t key = keyOf(method);
  std::lock_guard lock(mutex_);
  lessons_[key] = std::move(lessons);
}

}  // namespace moka::jit::aot
