// The JNI functions for arrays and direct buffers.
#include <algorithm>
#include <cstdlib>
#include <cstring>

#include "runtime/library/jni/jni_support.h"
#include "runtime/link/loader.h"

namespace moka::jni {
namespace {

size_t bytesOf(Handle array, jsize count) { return static_cast<size_t>(count) << array->klass()->elementShift; }
char* elementAt(Handle array, jsize index) { return array->elements<char>() + bytesOf(array, index); }

jsize getLength(Thread& /*self*/, Handle array) { return array->length(); }

template <BasicType Type>
Result<Handle> newPrimitiveArray(Thread& self, jsize length) {
  return newArray(self, Type, length);
}

Result<Handle> newObjectArray(Thread& self, jsize length, Class* element, Handle initial) {
  MOKA_TRY(ensureInitialized(self, element));
  Handle array = MOKA_TRY(newArrayOf(self, element, length));
  for (jsize i = 0; initial && i < length; i++) library::setElement(array, i, initial);
  return array;
}

Result<Object*> getObjectElement(Thread& self, Handle array, jsize index) {
  if (index < 0 || index >= array->length()) return raiseIndexOutOfBounds(self, index, array->length());
  return heap::loadElement(array.get(), index);
}

Result<void> setObjectElement(Thread& self, Handle array, jsize index, Handle value) {
  if (index < 0 || index >= array->length()) return raiseIndexOutOfBounds(self, index, array->length());
  if (value && !value->klass()->isSubtypeOf(array->klass()->element)) return raiseArrayStore(self, value->klass());
  library::setElement(array, index, value);
  return {};
}

Result<void> checkRegion(Thread& self, jsize start, jsize count, jsize length) {
  if (count < 0) return raise(self, Error::ArrayIndexOutOfBounds, "Length {} is negative", count);
  if (start >= 0 && start <= length - count) return {};
  return raise(self, Error::ArrayIndexOutOfBounds, "Array region {}..{} out of bounds for length {}", start,
               int64_t{start} + count, length);
}

Result<void> getRegion(Thread& self, Handle array, jsize start, jsize count, void* buffer) {
  MOKA_TRY(checkRegion(self, start, count, array->length()));
  if (count > 0) heap::copyElements(buffer, elementAt(array, start), bytesOf(array, count));
  return {};
}

Result<void> setRegion(Thread& self, Handle array, jsize start, jsize count, const void* buffer) {
  MOKA_TRY(checkRegion(self, start, count, array->length()));
  if (count > 0) heap::copyElements(elementAt(array, start), buffer, bytesOf(array, count));
  return {};
}

// The result of Get<Type>ArrayElements. It converts to a pointer of any element type, so one function serves all types.
struct ElementsCopy {
  void* start = nullptr;

  template <typename T>
  operator T*() const {
    return static_cast<T*>(start);
  }
};

Result<ElementsCopy> getElements(Thread& self, Handle array, jboolean* isCopy) {
  size_t bytes = bytesOf(array, array->length());
  void* copy = std::malloc(bytes + 1);
  if (copy == nullptr) return raiseOutOfMemory(self, "no native memory for a copy of an array");
  if (isCopy != nullptr) *isCopy = JNI_TRUE;
  heap::copyElements(copy, elementAt(array, 0), bytes);
  return ElementsCopy{copy};
}

void releaseElements(Thread& /*self*/, Handle array, void* copy, jint mode) {
  if (mode != JNI_ABORT) heap::copyElements(elementAt(array, 0), copy, bytesOf(array, array->length()));
  if (mode != JNI_COMMIT) std::free(copy);
}

// Returns a pointer to the array's own elements. A concurrent collector pins the array. With any other, the thread
// stays Running until the critical region ends, so no collection can begin and move it.
void* getCritical(JNIEnv* env, jarray array, jboolean* isCopy) {
  Thread& self = threadOf(env);
  if (collectorHooks == nullptr) {
    if (self.jni.criticalRegions == 0) becomeRunning(self);
    self.jni.criticalRegions++;
  }
  RunningScope running(self);
  HandleScope scope(self);
  if (collectorHooks != nullptr) self.gc.pinned.push_back(handleOf(array).get());
  if (isCopy != nullptr) *isCopy = JNI_FALSE;
  return elementAt(handleOf(array), 0);
}

void releaseCritical(JNIEnv* env, jarray array, void* /*elements*/, jint /*mode*/) {
  Thread& self = threadOf(env);
  if (collectorHooks == nullptr) {
    if (--self.jni.criticalRegions == 0) becomeSafe(self);
    return;
  }
  RunningScope running(self);
  HandleScope scope(self);
  std::vector<Object*>& pinned = self.gc.pinned;
  if (auto pin = std::ranges::find(pinned, handleOf(array).get()); pin != pinned.end()) pinned.erase(pin);
}

// Returns java.nio.Buffer if the object is a direct buffer, and otherwise null.
Result<Class*> bufferClassOf(Thread& self, Handle object) {
  Class* direct = MOKA_TRY(library::bootClass(self, "sun/nio/ch/DirectBuffer"));
  if (!object || !object->klass()->isSubtypeOf(direct)) return nullptr;
  return library::bootClass(self, "java/nio/Buffer");
}

Result<void*> getBufferAddress(Thread& self, Handle buffer) {
  Class* holder = MOKA_TRY(bufferClassOf(self, buffer));
  return holder != nullptr ? buffer->at<void*>(requiredOffset(holder, "address")) : nullptr;
}

Result<jlong> getBufferCapacity(Thread& self, Handle buffer) {
  Class* holder = MOKA_TRY(bufferClassOf(self, buffer));
  return holder != nullptr ? buffer->at<int32_t>(requiredOffset(holder, "capacity")) : -1;
}

}  // namespace

Result<Handle> newDirectByteBuffer(Thread& self, void* address, jlong capacity) {
  if (capacity < 0 || capacity > INT32_MAX) {
    return raise(self, Error::IllegalArgument, "a direct buffer cannot have the capacity {}", capacity);
  }
  static std::atomic<Method*> constructor;
  if (constructor == nullptr) {
    constructor = requiredMethod(MOKA_TRY(library::bootClass(self, "java/nio/DirectByteBuffer")), "<init>",
                                 jdk.bufferSizeIsLong ? "(JJ)V" : "(JI)V");
  }
  Handle buffer = MOKA_TRY(newInstance(self, constructor.load()->holder));
  Value arguments[] = {buffer, reinterpret_cast<int64_t>(address),
                       jdk.bufferSizeIsLong ? Value(int64_t{capacity}) : Value(static_cast<int32_t>(capacity))};
  MOKA_TRY(callMethod(self, constructor, arguments));
  return buffer;
}

void addArrayFunctions(JNINativeInterface_& table) {
  fill<getLength>(table.GetArrayLength);
  fill<newObjectArray>(table.NewObjectArray);
  fill<getObjectElement>(table.GetObjectArrayElement);
  fill<setObjectElement>(table.SetObjectArrayElement);
#define X(Type)                                                     \
  fill<newPrimitiveArray<BasicType::Type>>(table.New##Type##Array); \
  fill<getRegion>(table.Get##Type##ArrayRegion);                    \
  fill<setRegion>(table.Set##Type##ArrayRegion);                    \
  fill<getElements>(table.Get##Type##ArrayElements);                \
  fill<releaseElements>(table.Release##Type##ArrayElements);
  MOKA_JNI_PRIMITIVES(X)
#undef X
  table.GetPrimitiveArrayCritical = getCritical;
  table.ReleasePrimitiveArrayCritical = releaseCritical;
  fill<newDirectByteBuffer>(table.NewDirectByteBuffer);
  fill<getBufferAddress>(table.GetDirectBufferAddress);
  fill<getBufferCapacity>(table.GetDirectBufferCapacity);
}

}  // namespace moka::jni
