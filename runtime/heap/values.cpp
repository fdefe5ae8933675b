#include "runtime/heap/values.h"

#include "runtime/object/heap.h"
#include "runtime/object/weak_reads.h"
#include "runtime/thread/thread.h"

namespace moka {
namespace {

template <typename T>
T loadAcquire(Object* holder, int64_t offset) {
  return holder->at<std::atomic<T>>(offset).load(std::memory_order_acquire);
}

template <typename T>
void storeRelease(Object* holder, int64_t offset, T value) {
  holder->at<std::atomic<T>>(offset).store(value, std::memory_order_release);
}

}  // namespace

Value loadValue(Thread& self, Object* holder, int64_t offset, BasicType type) {
  switch (type) {
    case BasicType::Boolean: return int32_t{loadAcquire<uint8_t>(holder, offset)};
    case BasicType::Byte: return int32_t{loadAcquire<int8_t>(holder, offset)};
    case BasicType::Char: return int32_t{loadAcquire<uint16_t>(holder, offset)};
    case BasicType::Short: return int32_t{loadAcquire<int16_t>(holder, offset)};
    case BasicType::Int:
    case BasicType::Float: return Value::primitive(type, loadAcquire<uint32_t>(holder, offset));
    case BasicType::Long:
    case BasicType::Double: return Value::primitive(type, loadAcquire<uint64_t>(holder, offset));
    case BasicType::Reference: return self.handle(heap::loadAnyField(holder, offset));
    case BasicType::Void: break;
  }
  MOKA_UNREACHABLE();
}

void storeValue(Object* holder, int64_t offset, BasicType type, Value value) {
  switch (type) {
    case BasicType::Boolean: storeRelease<uint8_t>(holder, offset, value.asInt() & 1); return;
    case BasicType::Byte: storeRelease<uint8_t>(holder, offset, value.asInt()); return;
    case BasicType::Char:
    case BasicType::Short: storeRelease<uint16_t>(holder, offset, value.asInt()); return;
    case BasicType::Int:
    case BasicType::Float: storeRelease<int32_t>(holder, offset, value.asInt()); return;
    case BasicType::Long:
    case BasicType::Double: storeRelease<int64_t>(holder, offset, value.asLong()); return;
    case BasicType::Reference: heap::store(holder, offset, value.asHandle().get()); return;
    case BasicType::Void: break;
  }
  MOKA_UNREACHABLE();
}

}  // namespace moka
