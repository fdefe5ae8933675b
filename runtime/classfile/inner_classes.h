// The InnerClasses attribute, which says how classes are nested in the source.
#pragma once

#include <optional>
#include <vector>

#include "runtime/object/class.h"

namespace moka {

// One row of the attribute. The first three fields are pool indices. `outer` is zero for a class that is no member of
// another, and `simpleName` for an anonymous class.
struct InnerClass {
  uint16_t inner;
  uint16_t outer;
  uint16_t simpleName;
  uint16_t flags;
};

// All rows of the attribute of `source`. There are none for an array or a primitive type.
std::vector<InnerClass> innerClassRows(const Class* source);
// Only the rows whose inner class has this name.
std::vector<InnerClass> innerClassRows(const Class* source, std::string_view name);

// Whether the Class entry at `index` in the pool of `source` has the name of `klass`. An index of zero names nothing.
bool namesClass(const Class* source, uint16_t index, const Class* klass);

// The row in the attribute of `source` whose inner class is `klass`, if there is one.
std::optional<InnerClass> innerClassRow(const Class* source, const Class* klass);

}  // namespace moka
