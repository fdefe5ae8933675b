#include "runtime/heap/allocation.h"

#include <cstring>

#include "runtime/base/rules.h"
#include "runtime/heap/allocation_sampling.h"
#include "runtime/heap/array_copy.h"
#include "runtime/object/heap.h"
#include "runtime/object/heap_reserve.h"
#include "runtime/object/well_known.h"
#include "runtime/thread/keep_loaded.h"
#include "runtime/thread/raise.h"
#include "runtime/thread/reference_turn.h"

namespace moka {
namespace {

constexpr std::string_view kTooLong = "Requested array size exceeds VM limit";

// Allocates an object and writes only its header. The caller must fill in the rest before its next safepoint.
Result<Object*> allocate(Thread& self, Class* klass, size_t bytes) {
  possibleSafepoint();
  void* memory = self.tlab.top;
  if (bytes <= static_cast<size_t>(self.tlab.end - self.tlab.top)) {
    self.tlab.top += bytes;
  } else {
    HandleScope scope(self);
    keepLoaded(self, klass);
    allocation_sampling::restoreBuffer(self);
    bool isForError = self.raiseDepth > 0;
    memory = isForError ? heapReserve->allocateOverdrawing(self, bytes, Overdraft::Error, WhenSpent::Refuse)
                        : collector->allocate(self, bytes);
    if (memory == nullptr) return raiseOutOfMemory(self, "Java heap space");
    allocation_sampling::countAndLowerBuffer(self, bytes);
  }
  *static_cast<uint64_t*>(memory) = uint64_t{lowAddress(klass)} << 32;
  return static_cast<Object*>(memory);
}

Result<Object*> allocateZeroed(Thread& self, Class* klass, size_t bytes) {
  Object* object = MOKA_TRY(allocate(self, klass, bytes));
  std::memset(object->address(Object::kHeaderSize), 0, bytes - Object::kHeaderSize);
  return object;
}

// Zeroes the array in slices. It has a class of primitives meanwhile, so that no collection reads its elements.
Result<Object*> allocateLongArray(Thread& self, Class* arrayClass, int32_t length) {
  HandleScope scope(self);
  keepLoaded(self, arrayClass);
  Class* standIn = arrayClass;
  if (arrayClass->kind == ClassKind::ReferenceArray)
    standIn = classes.primitiveArray(heap::geometry.compressed ? BasicType::Int : BasicType::Long);
  Handle array = self.handle(MOKA_TRY(allocate(self, standIn, arraySize(arrayClass, length))));
  array->at<int64_t>(Object::kLengthOffset) = length;
  clearArray(self, array);
  std::atomic_ref(array->classWord).store(lowAddress(arrayClass), std::memory_order_release);
  return array.get();
}

// Returns a handle to a new object that is completely initialised, and may now be shown to other threads.
Handle finish(Thread& self, Object* object) {
  heap::fenceBeforePublishing();
  Handle handle = self.handle(object);
  if (allocation_sampling::dueSamplers != 0) [[unlikely]]
    allocation_sampling::report(self, handle);
  if (reference_turn::isDue && handle->klass()->kind != ClassKind::Mirror) [[unlikely]]
    reference_turn::give(self);
  return handle;
}

}  // namespace

Result<Handle> newInstance(Thread& self, Class* klass) {
  return finish(self, MOKA_TRY(allocateZeroed(self, klass, klass->instanceSize)));
}

Result<Handle> newArray(Thread& self, Class* arrayClass, int32_t length) {
  if (length < 0) return raise(self, Error::NegativeArraySize, "{}", length);
  if (length > Object::kMaxArrayLength) return raiseOutOfMemory(self, kTooLong);
  size_t bytes = arraySize(arrayClass, length);
  if (bytes > heap::geometry.bytesBetweenPolls)
    return finish(self, MOKA_TRY(allocateLongArray(self, arrayClass, length)));
  Object* array = MOKA_TRY(allocateZeroed(self, arrayClass, bytes));
  array->at<int32_t>(Object::kLengthOffset) = length;
  return finish(self, array);
}

Result<Handle> newArray(Thread& self, BasicType primitive, int32_t length) {
  return newArray(self, classes.primitiveArray(primitive), length);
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
  if (content.size() > size_t{Object::kMaxArrayLength}) return raiseOutOfMemory(self, kTooLong);
  Handle array = MOKA_TRY(newArray(self, BasicType::Byte, static_cast<int32_t>(content.size())));
  std::copy(content.begin(), content.end(), array->elements<uint8_t>());
  return array;
}

Result<Handle> newMirror(Thread& self, Class* represented) {
  Object* mirror = MOKA_TRY(allocateZeroed(self, classes.Class, represented->mirrorSize));
  mirror->at<Class*>(mirrorClassOffset) = represented;
  return finish(self, mirror);
}

Result<Handle> copyObject(Thread& self, Handle original) {
  Class* klass = original->klass();
  size_t size = objectSize(original.get(), klass);
  if (klass->isArray() && size > heap::geometry.bytesBetweenPolls) {
    Handle array = MOKA_TRY(newArray(self, klass, original->length()));
    copyArrayRange(self, original, 0, array, 0, original->length());
    heap::fenceBeforePublishing();
    return array;
  }
  Object* copy = MOKA_TRY(allocate(self, klass, size));
  heap::copyElements(copy->address(Object::kHeaderSize), original->address(Object::kHeaderSize),
                     size - Object::kHeaderSize);
  if (klass->kind != ClassKind::PrimitiveArray) heap::exemptFromBarrier(copy);
  return finish(self, copy);
}

}  // namespace moka
