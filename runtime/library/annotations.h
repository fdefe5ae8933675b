// Hands annotations to the JDK, which parses their bytes itself, and asks for the constants in them by index.
//
// It may do that long after it got the bytes, when the class has been redefined and has another pool. So each class has
// one numbering that never changes: its first pool, followed by the constants that later versions have needed. The
// annotations of a later version are renumbered as they are handed out.
#pragma once

#include "runtime/base/result.h"
#include "runtime/object/class_version.h"

namespace moka::library {

// The attribute of that name as a byte[], or null if there is none. It is one of the four attributes that the JDK
// parses: RuntimeVisibleAnnotations, RuntimeVisibleParameterAnnotations, RuntimeVisibleTypeAnnotations or
// AnnotationDefault.
Result<Handle> annotationBytes(Thread& self, const ClassVersion& version, Attributes attributes, std::string_view name);

// A constant beyond the end of the class's first pool: its tag and its data, as in a class file. Empty if there is
// none.
std::string laterConstant(Class* klass, int index);

}  // namespace moka::library
