// Frame states in the runtime's format. Inline, because both back ends use it.
#pragma once

#include "jit/ir/graph.h"
#include "runtime/code/code_image.h"

namespace moka::jit {

inline Location locationOfVirtual(const Node* identity) {
  return {Location::Kind::Virtual, static_cast<int32_t>(identity->id), true};
}

inline void addRecipe(CodeImage& image, const VirtualObject& object, bool isLast) {
  constexpr uint32_t kSizeOfMemoryType[] = {1, 1, 2, 2, 4, 4, 8, 4, 8, 0};
  const Node& identity = *object.identity;
  image.recipes.push_back({identity.refType.klass, static_cast<int32_t>(identity.id),
                           static_cast<int32_t>(identity.bits), static_cast<uint32_t>(image.recipeFields.size()),
                           static_cast<uint16_t>(object.fields.size()), isLast});
  for (const Access& field : object.fields) {
    image.recipeFields.push_back(
        {static_cast<uint32_t>(field.offset), kSizeOfMemoryType[static_cast<int>(field.type)]});
  }
}

// The frame's locations are in the image from `firstValue` on, in the order of forEachSlot(). Returns the new index.
inline int32_t addScope(CodeImage& image, const FrameState& frame, int32_t caller, uint32_t firstValue) {
  int32_t firstRecipe = frame.virtualObjects.empty() ? Scope::kNone : static_cast<int32_t>(image.recipes.size());
  for (const VirtualObject& object : frame.virtualObjects) {
    addRecipe(image, object, &object == &frame.virtualObjects.back());
  }
  image.scopes.push_back({frame.method, frame.bci, caller, firstValue, frame.localCount, frame.stackCount,
                          static_cast<uint16_t>(frame.locks().size()), frame.elidedLocks, firstRecipe});
  return static_cast<int32_t>(image.scopes.size() - 1);
}

}  // namespace moka::jit
