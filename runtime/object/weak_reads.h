// Reads what a Reference or a weak root refers to. A concurrent marking must hear of that, since the program may make
// the object strongly reachable again. Once marking has found the object dead, the result is null.
#pragma once

#include "runtime/object/collector_hooks.h"

namespace moka::heap {

// These two give an object that may only be compared, and do not keep it alive.
Object* peekReferent(Object* reference);
Object* peekWeakRoot(Object** slot);

Object* loadWeakRoot(Object** slot);
// Like load(), for a field that may be a referent.
Object* loadAnyField(Object* holder, int64_t offset);

}  // namespace moka::heap

namespace moka::jni {

// A jobject is the address of a root slot. That of a weak reference has this added, since a read of it needs a barrier.
inline constexpr uintptr_t kWeakTag = 1;

}  // namespace moka::jni
