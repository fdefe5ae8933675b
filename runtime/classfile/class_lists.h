// The attributes whose rows each begin with a class. Generated code may have thousands of rows, and then asks about
// each, so a long list gets an index the first time that it is searched.
#pragma once

#include <vector>

#include "runtime/object/class.h"

namespace moka {

enum class ClassList : uint8_t { InnerClasses, NestMembers, PermittedSubclasses };

// The rows of the owner's attribute whose class has this name, in their order.
std::vector<Bytes> rowsNaming(const Class* owner, ClassList list, std::string_view name);

}  // namespace moka
