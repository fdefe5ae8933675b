// @Contended: which of a class's instance fields must share no cache line with others.
#pragma once

#include <vector>

#include "runtime/object/class.h"

namespace moka {

struct FieldGroups {
  bool isClassContended = false;  // Then the plain fields are padded too, as one group.
  std::vector<Field*> plain;
  std::vector<std::vector<Field*>> contended;  // A field whose annotation names no group is alone in its own.
};

// Groups the class's instance fields by their @Contended annotations, as far as -XX:EnableContended and
// -XX:RestrictContended allow.
FieldGroups groupInstanceFields(const Class* klass);

}  // namespace moka
