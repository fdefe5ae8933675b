// Before version 53 of the class file, any method of a class may write the class's final fields (JVMS 6.5, putfield).
#pragma once

#include "runtime/object/class.h"

namespace moka {

// Sets Field::isRewritten, which keeps the compilers from taking such a field for a constant.
void findRewrittenFinalFields(Class* klass);

// Whether the method may write the final fields of that kind in a class of any version.
bool isInitializerOf(const Method& method, bool staticFields);

inline constexpr int kFirstVersionWithStrictFinals = 53;

}  // namespace moka
