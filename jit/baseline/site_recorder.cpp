#include "jit/baseline/site_recorder.h"

#include <algorithm>

namespace moka::jit::baseline {

Location SiteRecorder::locationOf(Register reg, bool isReference) const {
  if (reg == parked_) return {Location::Kind::Stack, code_.scratchOffset(), isReference};
  return {Location::Kind::Register, reg, isReference};
}

Location SiteRecorder::locationOf(const Node* value) {
  if (value == nullptr) return {};
  bool isReference = value->type == Type::Ref;
  if (value->op == Op::Virtual) return locationOfVirtual(value);
  if (value->block == nullptr) return constants_.of(value->rawPayload, isReference);
  // Prefer the stack slot if it is always valid. It is the same at every site, so more sites can share a scope.
  Register reg = code_.of(value).spillsAtDefinition ? kNoRegister : registers_->find(value);
  return reg != kNoRegister ? locationOf(reg, isReference)
                            : Location(Location::Kind::Stack, code_.slotOffset(value), isReference);
}

// Returns the index of a scope for the state. It reuses the state's previous scope if all values are still in the same
// places.
int32_t SiteRecorder::scopeOf(const FrameState* state) {
  if (state == nullptr) return Scope::kNone;
  int32_t caller = scopeOf(state->caller);
  std::vector<Location>& values = image_.values;
  auto first = static_cast<uint32_t>(values.size());
  forEachSlot(*state, [&](const Node* value) { values.push_back(locationOf(value)); });

  auto [last, isNew] = lastScopes_.try_emplace(state);
  if (!isNew && image_.scopes[last->second].caller == caller &&
      std::equal(values.begin() + first, values.end(), values.begin() + image_.scopes[last->second].firstValue)) {
    values.resize(first);
    return last->second;
  }
  return last->second = addScope(image_, *state, caller, first);
}

// Adds a site whose roots are those from `firstRoot` on. Duplicates are dropped, and the previous site's list is reused
// if it is equal.
size_t SiteRecorder::addSite(const FrameState* state, uint32_t returnOffset, int32_t handler, size_t firstRoot) {
  std::vector<RootLocation>& roots = image_.roots;
  std::span<RootLocation> added = std::span(roots).subspan(firstRoot);
  auto key = [](RootLocation root) { return std::bit_cast<uint32_t>(root.base); };
  auto isSame = [&](RootLocation a, RootLocation b) { return key(a) == key(b); };
  std::ranges::sort(added, {}, key);
  size_t count = std::unique(added.begin(), added.end(), isSame) - added.begin();
  roots.resize(firstRoot + count);
  if (firstRoot >= count &&
      std::ranges::equal(added.first(count), std::span(roots).subspan(firstRoot - count, count), isSame)) {
    roots.resize(firstRoot);
    firstRoot -= count;
  }
  image_.sites.push_back({returnOffset, handler, scopeOf(state), static_cast<uint32_t>(firstRoot),
                          static_cast<uint16_t>(count), resumeAt(state)});
  return image_.sites.size() - 1;
}

size_t SiteRecorder::recordSafepoint(const MachineInstruction& instruction, uint32_t returnOffset, Register parked) {
  registers_ = instruction.registers;
  parked_ = parked;
  size_t firstRoot = image_.roots.size();
  for (const Node* value : instruction.liveReferences) {
    Register reg = registers_->find(value);
    if (reg != kNoRegister) addRoot(locationOf(reg, true));
    if ((registers_->dirty & setOf(reg)) == 0 || code_.of(value).spillsAtDefinition) {
      addRoot({Location::Kind::Stack, code_.slotOffset(value), true});
    }
  }
  const Node* node = instruction.node;
  return addSite(node->state, returnOffset,
                 node->onException == OnException::Deoptimize ? ReturnPoint::kDeoptimize : ReturnPoint::kNoHandler,
                 firstRoot);
}

void SiteRecorder::recordTrap(const MachineInstruction& instruction, const Node* guard, uint32_t returnOffset) {
  registers_ = instruction.registers;
  parked_ = kNoRegister;
  size_t firstRoot = image_.roots.size();
  forEachValue(guard->state, [&](const Node* value) {
    if (value->type == Type::Ref && value->block != nullptr) addRoot(locationOf(value));
  });
  addSite(guard->state, returnOffset, ReturnPoint::kDeoptimize, firstRoot);
  addTrapSite(image_, guard->trap, returnOffset);
}

}  // namespace moka::jit::baseline
