// Searches the attributes that are lists of rows, each of which begins with a class. Generated code may have thousands
// of rows, and the VM then asks about each. So a long list gets a sorted index the first time that it is searched.
#pragma once

#include <vector>

#include "runtime/object/class.h"

namespace moka {

enum class ClassList : uint8_t { InnerClasses, NestMembers, PermittedSubclasses };

// The rows of the owner's attribute whose class has this name, in their order.
std::vector<Bytes> rowsNaming(const Class* owner, ClassList list, std::string_view name);

}  // namespace moka
