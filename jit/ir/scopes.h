// Converts frame states and traps to the tables of a CodeImage. Both back ends use it, and it is inline because the
// LLVM module links against nothing of the VM.
#pragma once

#include <unordered_map>

#include "jit/ir/graph.h"
#include "runtime/code/code_image.h"

namespace moka::jit {

// Gives the Location of a constant. A small one fits in the Location, and a large one is added to the image only once.
class ConstantLocations {
 public:
  explicit ConstantLocations(CodeImage& image) : image_(image) {}

  // For a reference, `bits` is 0 or the address of a root slot.
  Location of(int64_t bits, bool isReference) {
    if (isReference ? bits == 0 : Location::fitsPayload(bits)) {
      return {Location::Kind::Small, static_cast<int32_t>(bits), isReference};
    }
    auto [entry, isNew] = indexes_[isReference ? 1 : 0].try_emplace(bits, image_.constants.size());
    if (isNew) image_.constants.push_back(bits);
    return {Location::Kind::Constant, entry->second, isReference};
  }

 private:
  CodeImage& image_;
  std::unordered_map<int64_t, int32_t> indexes_[2];  // Of numbers, and of root slots.
};

inline Location locationOfVirtual(const Node* identity) {
  return {Location::Kind::Virtual, static_cast<int32_t>(identity->id), true};
}

// Adds the description from which the deoptimiser rebuilds a removed object. `isLast` ends the list of one frame state.
inline void addRecipe(CodeImage& image, const VirtualObject& object, bool isLast) {
  constexpr uint32_t kSizeOfMemoryType[] = {1, 1, 2, 2, 4, 4, 8, 4, 8, 0};
  const Node& identity = *object.identity;
  image.recipes.push_back({identity.refType.klass, static_cast<int32_t>(identity.id), identity.get<payload::Length>(),
                           static_cast<uint32_t>(image.recipeFields.size()),
                           static_cast<uint16_t>(object.fields.size()), isLast});
  for (const Access& field : object.fields) {
    image.recipeFields.push_back(
        {static_cast<uint32_t>(field.offset), kSizeOfMemoryType[static_cast<int>(field.type)]});
  }
}

// Adds a Scope for one frame, and returns its index. The caller has already put the frame's locations in image.values,
// from `firstValue` on and in the order of forEachSlot().
inline int32_t addScope(CodeImage& image, const FrameState& frame, int32_t caller, uint32_t firstValue) {
  int32_t firstRecipe = frame.virtualObjects.empty() ? Scope::kNone : static_cast<int32_t>(image.recipes.size());
  for (const VirtualObject& object : frame.virtualObjects) {
    addRecipe(image, object, &object == &frame.virtualObjects.back());
  }
  image.scopes.push_back({frame.method, frame.bci, caller, firstValue, frame.localCount, frame.stackCount,
                          static_cast<uint16_t>(frame.locks().size()), frame.elidedLocks, firstRecipe});
  return static_cast<int32_t>(image.scopes.size() - 1);
}

inline Resume resumeAt(const FrameState* state) {
  return state == nullptr ? Resume::Never : state->afterCall ? Resume::AfterCall : Resume::Reexecute;
}

inline void addTrapSite(CodeImage& image, const Trap& trap, uint32_t returnOffset) {
  image.traps.push_back(
      {returnOffset, static_cast<uint16_t>(trap.bci), static_cast<uint16_t>(trap.reason), trap.method});
}

}  // namespace moka::jit
