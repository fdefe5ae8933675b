// Lays out a class: assigns the offsets of its fields, and builds its tables of supertypes.
#pragma once

#include "runtime/object/class.h"

namespace moka {

// Assigns the offsets of the instance fields. Primitives go widest first, and references stay together.
// -XX:FieldsAllocationStyle says which of the two come first, and -XX:+CompactFields lets narrow fields into gaps,
// including those of a superclass. Fields marked @Contended come last, in groups with padding on both sides.
void layOutInstanceFields(Class* klass, Arena& arena);

// Assigns the offsets of the static fields in the mirror. They follow the instance fields of java.lang.Class, which
// take `start` bytes.
void layOutStaticFields(Class* klass, Arena& arena, uint32_t start);

// Fills the display and the hashed table from `super`, and from the other direct supertypes that are given.
void layOutSupertypes(Class* klass, Arena& arena, std::span<Class* const> others);

}  // namespace moka
