#include "runtime/heap/values.h"

#include "runtime/object/heap.h"
#include "runtime/thread/thread.h"

namespace moka {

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

}  // namespace moka
