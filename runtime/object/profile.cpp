#include "runtime/object/profile.h"

#include <algorithm>
#include <set>

#include "runtime/base/mutex.h"
#include "runtime/bytecode/bytecodes.h"
#include "runtime/object/class_group.h"
#include "runtime/object/events.h"

namespace moka {
namespace {

Mutex mutex{LockRank::Tables};
std::set<uint64_t> failures;
std::vector<Method*> profiledMethods;

uint64_t failureKey(Method& method, int bci, uint8_t reason) {
  return uint64_t{lowAddress(&method)} << 32 | static_cast<uint16_t>(bci) << 8 | reason;
}

Failure failureWithKey(uint64_t key) {
  return {reinterpret_cast<Method*>(key >> 32), static_cast<uint16_t>(key >> 8), static_cast<uint8_t>(key)};
}

size_t counterBytes(Instruction instruction) {
  if (instruction.info().has(BytecodeInfo::kSwitch)) return sizeof(uint32_t) * (instruction.caseCount() + 1);
  return instruction.info().has(BytecodeInfo::kBranch) ? sizeof(BranchProfile) : 0;
}

// Removes the classes that are being unloaded from a type profile, and moves the remaining rows to the front.
void dropUnloadingClasses(TypeProfile& types) {
  int kept = 0;
  for (int i = 0; i < TypeProfile::kWidth; i++) {
    Class* klass = std::exchange(types.classes[i], nullptr);
    uint32_t count = std::exchange(types.counts[i], 0);
    if (klass == nullptr || !klass->group->isReached) continue;
    types.classes[kept] = klass;
    types.counts[kept++] = count;
  }
}

// Forgets the methods and classes that marking did not reach.
void forgetUnloadingClasses(const WorldStopped& /*world*/, const Unloading& /*unloading*/) {
  auto isUnloading = [](const Method* method) { return !method->group().isReached; };
  std::erase_if(failures, [&](uint64_t key) { return isUnloading(reinterpret_cast<Method*>(key >> 32)); });
  std::erase_if(profiledMethods, isUnloading);
  for (Method* method : profiledMethods) {
    for (TypeProfile& types : method->profile->allTypes) dropUnloadingClasses(types);
  }
}

const Subscription kOnUnloading(events::classesUnloading, forgetUnloadingClasses);

}  // namespace

bool profilesTypes(const Instruction& instruction) {
  constexpr Bytecode kOpcodes[] = {
      Bytecode::invokevirtual, Bytecode::invokeinterface, Bytecode::checkcast, Bytecode:: instanceof,
                                                                                                    Bytecode::aastore};
  return std::ranges::count(kOpcodes, instruction.opcode()) != 0;
}

void TypeProfile::record(TypeProfile* profile, Object* object) {
  if (object == nullptr) {
    profile->nulls++;
    return;
  }
  for (int i = 0; i < kWidth; i++) {
    if (profile->classes[i] == nullptr) profile->classes[i] = object->klass();
    if (profile->classes[i] != object->klass()) continue;
    profile->counts[i]++;
    return;
  }
  profile->others++;
}

MethodProfile& MethodProfile::of(Method& method) {
  if (MethodProfile* known = method.profile) return *known;
  std::lock_guard lock(mutex);
  if (MethodProfile* known = method.profile) return *known;
  Arena& arena = method.group().arena;
  std::vector<int> typeBcis;
  std::vector<std::pair<int, size_t>> firstCounts;  // By bci.
  size_t counts = 0;
  for (int bci = 0; bci < method.codeLength; bci = Instruction(method.code(), bci).nextBci()) {
    if (profilesTypes({method.code(), bci})) typeBcis.push_back(bci);
    if (size_t bytes = counterBytes({method.code(), bci}))
      firstCounts.emplace_back(bci, std::exchange(counts, counts + bytes / sizeof(uint32_t)));
  }
  size_t bytes = sizeof(MethodProfile) + typeBcis.size() * sizeof(TypeProfile) + counts * sizeof(uint32_t);
  auto* profile = new (arena.allocate(bytes)) MethodProfile;
  profile->allTypes = {reinterpret_cast<TypeProfile*>(profile + 1), typeBcis.size()};
  profile->allCounts = {reinterpret_cast<uint32_t*>(profile->allTypes.data() + typeBcis.size()), counts};
  profile->cells = arena.array<Low<uint32_t>>(method.codeLength).data();
  for (size_t i = 0; i < typeBcis.size(); i++)
    profile->cells[typeBcis[i]] = reinterpret_cast<uint32_t*>(&profile->allTypes[i]);
  for (auto [bci, first] : firstCounts) profile->cells[bci] = &profile->allCounts[first];
  profiledMethods.push_back(&method);
  method.profile = profile;
  return *profile;
}

std::span<uint32_t> MethodProfile::countsAt(const Instruction& instruction) {
  return {cellAt(instruction.bci()), counterBytes(instruction) / sizeof(uint32_t)};
}

void recordFailure(Method& method, int bci, uint8_t reason) {
  std::lock_guard lock(mutex);
  failures.insert(failureKey(method, bci, reason));
}

bool hasFailed(Method& method, int bci, uint8_t reason) {
  std::lock_guard lock(mutex);
  return failures.contains(failureKey(method, bci, reason));
}

std::vector<Failure> allFailures() {
  std::lock_guard lock(mutex);
  std::vector<Failure> all;
  std::ranges::transform(failures, std::back_inserter(all), failureWithKey);
  return all;
}

std::vector<Failure> failuresOf(Method& method) {
  std::lock_guard lock(mutex);
  std::vector<Failure> own;
  std::transform(failures.lower_bound(failureKey(method, 0, 0)),
                 failures.upper_bound(failureKey(method, UINT16_MAX, UINT8_MAX)), std::back_inserter(own),
                 failureWithKey);
  return own;
}

}  // namespace moka
