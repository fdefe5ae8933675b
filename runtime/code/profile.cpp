#include "runtime/code/profile.h"

#include <unordered_set>

#include "runtime/classfile/bytecodes.h"
#include "runtime/link/loader.h"

namespace moka {
namespace {

std::mutex mutex;
auto& failures = *new std::unordered_set<uint64_t>;

uint64_t failureKey(Method& method, int bci, uint8_t reason) {
  return uint64_t{lowAddress(&method)} << 32 | static_cast<uint16_t>(bci) << 8 | reason;
}

size_t cellBytes(Instruction instruction) {
  if (instruction.info().has(BytecodeInfo::kSwitch)) return sizeof(uint32_t) * (instruction.caseCount() + 1);
  if (instruction.info().has(BytecodeInfo::kBranch)) return sizeof(BranchProfile);
  switch (instruction.opcode()) {
    case Bytecode::invokevirtual:
    case Bytecode::invokeinterface:
    case Bytecode::checkcast:
    case Bytecode:: instanceof:
    case Bytecode::aastore: return sizeof(TypeProfile);
    default: return 0;
  }
}

}  // namespace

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
  Arena& arena = method.holder->loader->arena;
  auto* profile = arena.make<MethodProfile>();
  profile->cells = arena.array<Low<uint32_t>>(method.codeLength).data();
  for (int bci = 0; bci < method.codeLength; bci = Instruction(method.code(), bci).nextBci()) {
    if (size_t bytes = cellBytes({method.code(), bci}))
      profile->cells[bci] = static_cast<uint32_t*>(arena.allocate(bytes, 4));
  }
  method.profile = profile;
  return *profile;
}

void recordFailure(Method& method, int bci, uint8_t reason) {
  std::lock_guard lock(mutex);
  failures.insert(failureKey(method, bci, reason));
}

bool hasFailed(Method& method, int bci, uint8_t reason) {
  std::lock_guard lock(mutex);
  return failures.contains(failureKey(method, bci, reason));
}

}  // namespace moka
