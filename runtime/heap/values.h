// A Value of any type in the heap: in a field or in an array element.
#pragma once

#include "runtime/base/result.h"
#include "runtime/object/class.h"

namespace moka {

Value loadValue(Thread& self, Object* holder, int64_t offset, BasicType type);
void storeValue(Object* holder, int64_t offset, BasicType type, Value value);

}  // namespace moka
