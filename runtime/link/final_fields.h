// Finds final fields that are not really constant. In a class file older than version 53, any method of a class may
// write the class's final fields (JVMS 6.5, putfield).
#pragma once

#include "runtime/object/class.h"

namespace moka {

// Sets Field::isRewritten on each final field that is written outside its initialisers, so that the compilers do not
// treat it as a constant. Returns whether it found one that was not known.
bool findRewrittenFinalFields(const ClassVersion& version);

// Whether the method is the initialiser for that kind of field: <clinit> for static fields, or else a constructor.
bool isInitializerOf(const Method& method, bool staticFields);

inline constexpr int kFirstVersionWithStrictFinals = 53;

}  // namespace moka
