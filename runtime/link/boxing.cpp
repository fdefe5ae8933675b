#include "runtime/link/boxing.h"

#include "runtime/heap/allocation.h"
#include "runtime/heap/values.h"
#include "runtime/link/initialization.h"
#include "runtime/object/well_known.h"

namespace moka {

namespace {

Class* boxClass(BasicType type) {
  Class* const kBoxes[] = {classes.Boolean, classes.Byte,  classes.Character, classes.Short,
                           classes.Integer, classes.Float, classes.Long,      classes.Double};
  return kBoxes[static_cast<int>(type)];
}

}  // namespace

Result<Handle> box(Thread& self, BasicType type, Value value) {
  if (type == BasicType::Reference) return value.asHandle();
  if (type == BasicType::Void) return Handle();
  Class* klass = boxClass(type);
  MOKA_TRY(ensureInitialized(self, klass));
  Handle boxed = MOKA_TRY(newInstance(self, klass));
  storeValue(boxed.get(), Object::kHeaderSize, type, value);  // The value is a box's only field.
  return boxed;
}

BasicType boxedType(const Class* klass) {
  auto type = BasicType::Boolean;
  while (type != BasicType::Reference && boxClass(type) != klass) type = BasicType(static_cast<int>(type) + 1);
  return type;
}

}  // namespace moka
