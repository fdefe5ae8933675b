#include "jit/baseline/site_recorder.h"

#include <algorithm>

#include "jit/ir/scopes.h"

namespace moka::jit::baseline {

moka::Location SiteRecorder::constant(int64_t bits, bool isReference) {
  auto [entry, isNew] = constants_.try_emplace(bits, image_.constants.size());
  if (isNew) image_.constants.push_back(bits);
  return {Place::Kind::Constant, entry->second, isReference};
}

moka::Location SiteRecorder::placeOf(Register reg, bool isReference) const {
  if (reg == parked_) return {Place::Kind::Stack, code_.scratchOffset(), isReference};
  return {Place::Kind::Register, reg, isReference};
}

moka::Location SiteRecorder::placeOf(const Node* value) {
  if (value == nullptr) return {};
  bool isReference = value->type == Type::Ref;
  if (value->isConst() && Place::fitsPayload(value->bits)) {
    return {Place::Kind::Small, static_cast<int32_t>(value->bits), isReference};
  }
  if (value->op == Op::Virtual) return locationOfVirtual(value);
  if (value->block == nullptr) return constant(value->bits, isReference);
  // A slot stays the same from site to site, which lets them share scopes.
  Register reg = code_.of(value).spillsAtDefinition ? kNoRegister : registers_->find(value);
  return reg != kNoRegister ? placeOf(reg, isReference)
                            : Place(Place::Kind::Stack, code_.slotOffset(value), isReference);
}

int32_t SiteRecorder::scopeOf(const FrameState* state) {
  if (state == nullptr) return Scope::kNone;
  int32_t caller = scopeOf(state->caller);
  std::vector<Place>& values = image_.values;
  auto first = static_cast<uint32_t>(values.size());
  forEachSlot(*state, [&](const Node* value) { values.push_back(placeOf(value)); });

  auto [last, isNew] = lastScopes_.try_emplace(state);
  if (!isNew && image_.scopes[last->second].caller == caller &&
      std::equal(values.begin() + first, values.end(), values.begin() + image_.scopes[last->second].firstValue)) {
    values.resize(first);
    return last->second;
  }
  return last->second = addScope(image_, *state, caller, first);
}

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
  Resume resume = state == nullptr ? Resume::Never : state->afterCall ? Resume::AfterCall : Resume::Reexecute;
  image_.sites.push_back(
      {returnOffset, handler, scopeOf(state), static_cast<uint32_t>(firstRoot), static_cast<uint16_t>(count), resume});
  return image_.sites.size() - 1;
}

size_t SiteRecorder::recordSafepoint(const Instruction& instruction, uint32_t returnOffset, Register parked) {
  registers_ = instruction.registers;
  parked_ = parked;
  size_t firstRoot = image_.roots.size();
  for (const Node* value : instruction.liveReferences) {
    Register reg = registers_->find(value);
    if (reg != kNoRegister) addRoot(placeOf(reg, true));
    if ((registers_->dirty & setOf(reg)) == 0 || code_.of(value).spillsAtDefinition) {
      addRoot({Place::Kind::Stack, code_.slotOffset(value), true});
    }
  }
  const Node* node = instruction.node;
  return addSite(node->state, returnOffset,
                 node->onException == OnException::Deoptimize ? CodeSite::kDeoptimize : CodeSite::kNoHandler,
                 firstRoot);
}

void SiteRecorder::recordTrap(const Instruction& instruction, const Node* guard, uint32_t returnOffset) {
  registers_ = instruction.registers;
  parked_ = kNoRegister;
  size_t firstRoot = image_.roots.size();
  forEachValue(guard->state, [&](const Node* value) {
    if (value->type == Type::Ref && value->block != nullptr) addRoot(placeOf(value));
  });
  addSite(guard->state, returnOffset, CodeSite::kDeoptimize, firstRoot);
  const Trap& trap = guard->trap;
  image_.traps.push_back(
      {returnOffset, static_cast<uint16_t>(trap.bci), static_cast<uint8_t>(trap.reason), trap.method});
}

}  // namespace moka::jit::baseline
