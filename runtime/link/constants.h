// Resolves loadable constants (JVMS 4.4): the operands of ldc, the arguments of bootstrap methods, and the initial
// values of static fields.
#pragma once

#include "runtime/base/result.h"
#include "runtime/object/class.h"

namespace moka {

// Returns the value of the constant at `index` in the pool of `from`. An object is made only once, and is kept in a
// root slot, to which the Value's handle points.
Result<Value> resolveConstant(Thread& self, ClassVersion& from, int index);

}  // namespace moka
