#include "runtime/heap/values.h"

#include "runtime/heap/allocation.h"
#include "runtime/link/initialization.h"
#include "runtime/object/heap.h"
#include "runtime/object/well_known.h"
#include "runtime/thread/thread.h"

namespace moka {
namespace {

Class* boxClass(BasicType type) {
  Class* const kBoxes[] = {classes.Boolean, classes.Byte,  classes.Character, classes.Short,
                           classes.Integer, classes.Float, classes.Long,      classes.Double};
  return kBoxes[static_cast<int>(type)];
}

}  // namespace

Value loadValue(Thread& self, Object* holder, int64_t offset, BasicType type) {
  switch (type) {
    case BasicType::Boolean: return int32_t{holder->at<volatile uint8_t>(offset)};
    case BasicType::Byte: return int32_t{holder->at<volatile int8_t>(offset)};
    case BasicType::Char: return int32_t{holder->at<volatile uint16_t>(offset)};
    case BasicType::Short: return int32_t{holder->at<volatile int16_t>(offset)};
    case BasicType::Int:
    case BasicType::Float: return Value::primitive(type, holder->at<volatile uint32_t>(offset));
    case BasicType::Long:
    case BasicType::Double: return Value::primitive(type, holder->at<volatile uint64_t>(offset));
    case BasicType::Reference: return self.handle(heap::load(holder, offset));
    case BasicType::Void: break;
  }
  MOKA_UNREACHABLE();
}

void storeValue(Object* holder, int64_t offset, BasicType type, Value value) {
  switch (type) {
    case BasicType::Boolean: holder->at<volatile uint8_t>(offset) = value.asInt() & 1; return;
    case BasicType::Byte: holder->at<volatile uint8_t>(offset) = value.asInt(); return;
    case BasicType::Char:
    case BasicType::Short: holder->at<volatile uint16_t>(offset) = value.asInt(); return;
    case BasicType::Int:
    case BasicType::Float: holder->at<volatile int32_t>(offset) = value.asInt(); return;
    case BasicType::Long:
    case BasicType::Double: holder->at<volatile int64_t>(offset) = value.asLong(); return;
    case BasicType::Reference: heap::store(holder, offset, value.asHandle().get()); return;
    case BasicType::Void: break;
  }
  MOKA_UNREACHABLE();
}

Result<Handle> box(Thread& self, BasicType type, Value value) {
  if (type == BasicType::Reference) return value.asHandle();
  if (type == BasicType::Void) return Handle();
  Class* klass = boxClass(type);
  MOKA_TRY(ensureInitialized(self, klass));
  Handle boxed = MOKA_TRY(newInstance(self, klass));
  storeValue(boxed.get(), Object::kHeaderSize, type, value);  // Its only field.
  return boxed;
}

BasicType boxedType(const Class* klass) {
  auto type = BasicType::Boolean;
  while (type != BasicType::Reference && boxClass(type) != klass) type = BasicType(static_cast<int>(type) + 1);
  return type;
}

}  // namespace moka
