// Reads and writes a field or an array element whose type is known only at run time. A load is an acquire and a store
// is a release. A store to a volatile field also needs a full fence, which is left to the caller.
#pragma once

#include "runtime/base/result.h"
#include "runtime/object/class.h"

namespace moka {

Value loadValue(Thread& self, Object* holder, int64_t offset, BasicType type);
void storeValue(Object* holder, int64_t offset, BasicType type, Value value);

}  // namespace moka
