#include "runtime/object/allocation.h"

#include <cstring>

#include "runtime/link/errors.h"
#include "runtime/link/initialization.h"
#include "runtime/link/java_calls.h"
#include "runtime/link/loader.h"
#include "runtime/link/unloading.h"
#include "runtime/object/heap.h"
#include "runtime/object/well_known.h"

namespace moka {
namespace {

// Only the header is written. The caller fills the rest before its next safepoint.
Result<Object*> allocate(Thread& self, Class* klass, size_t bytes) {
  void* memory = self.tlab.top;
  if (bytes <= static_cast<size_t>(self.tlab.end - self.tlab.top)) {
    self.tlab.top += bytes;
  } else {
    HandleScope scope(self);
    keepLoaded(self, klass);
    memory = collector->allocate(self, bytes);
    if (memory == nullptr) return raiseOutOfMemory(self, "Java heap space");
  }
  *static_cast<uint64_t*>(memory) = uint64_t{lowAddress(klass)} << 32;
  return static_cast<Object*>(memory);
}

Result<Object*> allocateZeroed(Thread& self, Class* klass, size_t bytes) {
  Object* object = MOKA_TRY(allocate(self, klass, bytes));
  std::memset(object->address(Object::kHeaderSize), 0, bytes - Object::kHeaderSize);
  return object;
}

Class* boxClass(BasicType type) {
  Class* const kBoxes[] = {classes.Boolean, classes.Byte,  classes.Character, classes.Short,
                           classes.Integer, classes.Float, classes.Long,      classes.Double};
  return kBoxes[static_cast<int>(type)];
}

}  // namespace

Result<Handle> newInstance(Thread& self, Class* klass) {
  return self.handle(MOKA_TRY(allocateZeroed(self, klass, klass->instanceSize)));
}

Result<void> registerIfFinalizable(Thread& self, Handle object) {
  if (object->klass()->hasFinalizer) {
    MOKA_TRY(callStatic(self, classes.Finalizer, "register", "(Ljava/lang/Object;)V", {object}));
  }
  return {};
}

Result<Handle> newArray(Thread& self, Class* arrayClass, int32_t length) {
  if (length < 0) return raise(self, Error::NegativeArraySize, "{}", length);
  if (length > Object::kMaxArrayLength) return raiseOutOfMemory(self, "Requested array size exceeds VM limit");
  Object* array = MOKA_TRY(allocateZeroed(self, arrayClass, arraySize(arrayClass, length)));
  array->at<int32_t>(Object::kLengthOffset) = length;
  return self.handle(array);
}

Result<Handle> newArray(Thread& self, BasicType primitive, int32_t length) {
  return newArray(self, classes.primitiveArray(primitive), length);
}

Result<Handle> newArrayOf(Thread& self, Class* element, int32_t length) {
  return newArray(self, MOKA_TRY(arrayClassOf(self, element)), length);
}

Result<Handle> newMultiArray(Thread& self, Class* arrayClass, std::span<const int32_t> lengths) {
  for (int32_t length : lengths) {
    if (length < 0) return raise(self, Error::NegativeArraySize, "{}", length);
  }
  Handle array = MOKA_TRY(newArray(self, arrayClass, lengths[0]));
  for (int32_t i = 0; lengths.size() > 1 && i < lengths[0]; i++) {
    HandleScope scope(self);
    Handle row = MOKA_TRY(newMultiArray(self, arrayClass->element, lengths.subspan(1)));
    heap::storeElement(array.get(), i, row.get());
  }
  return array;
}

Result<Handle> newByteArray(Thread& self, Bytes content) {
  Handle array = MOKA_TRY(newArray(self, BasicType::Byte, static_cast<int32_t>(content.size())));
  std::copy(content.begin(), content.end(), array->elements<uint8_t>());
  return array;
}

Result<Handle> newMirror(Thread& self, Class* represented) {
  Object* mirror = MOKA_TRY(allocateZeroed(self, classes.Class, represented->mirrorSize));
  mirror->at<Class*>(mirrorClassOffset) = represented;
  return self.handle(mirror);
}

Result<Handle> cloneObject(Thread& self, Handle original) {
  Class* klass = original->klass();
  size_t size = objectSize(original.get(), klass);
  Object* copy = MOKA_TRY(allocate(self, klass, size));
  heap::copyElements(copy->address(Object::kHeaderSize), original->address(Object::kHeaderSize),
                     size - Object::kHeaderSize);
  if (klass->kind != ClassKind::PrimitiveArray) heap::markCards(copy, size);
  Handle handle = self.handle(copy);
  MOKA_TRY(registerIfFinalizable(self, handle));
  return handle;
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

int32_t identityHash(Thread& self, Object* object) {
  uint32_t word = object->mark.load(std::memory_order_relaxed);
  while (word >> mark::kHashShift == 0) {
    uint32_t& state = self.hashState;  // Marsaglia's xorshift.
    state ^= state << 13;
    state ^= state >> 17;
    state ^= state << 5;
    uint32_t hashed = word | state << mark::kHashShift;
    if (object->mark.compare_exchange_weak(word, hashed)) word = hashed;
  }
  return static_cast<int32_t>(word >> mark::kHashShift);
}

}  // namespace moka
