// Where a class's fields and supertypes go.
#pragma once

#include "runtime/object/class.h"

namespace moka {

// Primitives widest first, and references together. -XX:FieldsAllocationStyle says which come first, and
// -XX:+CompactFields lets narrow fields into gaps, also those of a superclass. Fields marked @Contended come last, in
// groups with padding on both sides.
void layOutInstanceFields(Class* klass, Arena& arena);

// The static fields follow the instance fields of java.lang.Class, which take `start` bytes.
void layOutStaticFields(Class* klass, Arena& arena, uint32_t start);

// Fills the display and the hashed table from `super`, and from the other direct supertypes that are given.
void layOutSupertypes(Class* klass, Arena& arena, std::span<Class* const> others);

}  // namespace moka
