// The InnerClasses attribute, which says how classes are nested in the source.
#pragma once

#include <optional>
#include <vector>

#include "runtime/object/class.h"

namespace moka {

// All but the flags are pool indices, and may be zero.
struct InnerClass {
  uint16_t inner;
  uint16_t outer;
  uint16_t simpleName;
  uint16_t flags;
};

// Empty for an array or a primitive type.
std::vector<InnerClass> innerClassRows(const Class* source);
// Only those whose inner class has this name.
std::vector<InnerClass> innerClassRows(const Class* source, std::string_view name);

// Whether the entry at `index` of the pool of `source`, which may be zero, has the name of `klass`.
bool namesClass(const Class* source, uint16_t index, const Class* klass);

// What `source` says about the nested class `klass`.
std::optional<InnerClass> innerClassRow(const Class* source, const Class* klass);

}  // namespace moka
