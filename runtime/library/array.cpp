// java.lang.reflect.Array.
#include <span>
#include <vector>

#include "runtime/bytecode/bytecodes.h"
#include "runtime/bytecode/descriptor.h"
#include "runtime/heap/values.h"
#include "runtime/library/bindings.h"
#include "runtime/library/members.h"
#include "runtime/library/support.h"
#include "runtime/link/boxing.h"

namespace moka::library {
namespace {

BasicType elementTypeOf(Handle array) { return array->klass()->element->basicType(); }

Result<int32_t> getLength(Thread& self, Handle array) {
  if (!array) return raise(self, Error::NullPointer);
  if (!array->klass()->isArray()) return raise(self, Error::IllegalArgument, "Argument is not an array");
  return array->length();
}

Result<int64_t> offsetOf(Thread& self, Handle array, int32_t index, bool needsPrimitives) {
  int32_t length = MOKA_TRY(getLength(self, array));
  if (needsPrimitives && elementTypeOf(array) == BasicType::Reference) {
    return raise(self, Error::IllegalArgument, "Argument is not an array of primitive type");
  }
  if (index < 0 || index >= length) return raise(self, Error::ArrayIndexOutOfBounds);
  return Object::kElementsOffset + (int64_t{index} << array->klass()->elementShift);
}

Result<Handle> get(Thread& self, Handle array, int32_t index) {
  int64_t offset = MOKA_TRY(offsetOf(self, array, index, false));
  BasicType type = elementTypeOf(array);
  return box(self, type, loadValue(self, array.get(), offset, type));
}

Result<void> set(Thread& self, Handle array, int32_t index, Handle element) {
  MOKA_TRY(getLength(self, array));
  if (!element && elementTypeOf(array) != BasicType::Reference) return raise(self, Error::IllegalArgument);
  int64_t offset = MOKA_TRY(offsetOf(self, array, index, false));
  BasicType type = elementTypeOf(array);
  Value value = element;
  if (type != BasicType::Reference) {
    value = MOKA_TRY(unboxAndWiden(self, element, type));
  } else if (element && !element->klass()->isSubtypeOf(array->klass()->element)) {
    return raise(self, Error::IllegalArgument, "array element type mismatch");
  }
  storeValue(array.get(), offset, type, value);
  return {};
}

// `typeCode` is the type to return. libjava numbers the primitive types as the newarray bytecode does.
Result<jvalue> getPrimitive(Thread& self, Handle array, int32_t index, jint typeCode) {
  int64_t offset = MOKA_TRY(offsetOf(self, array, index, true));
  BasicType type = elementTypeOf(array);
  Value value = MOKA_TRY(widen(self, loadValue(self, array.get(), offset, type), type, newArrayType(typeCode)));
  return jvalue{.j = value.asLong()};
}

Result<void> setPrimitive(Thread& self, Handle array, int32_t index, jvalue element, uint8_t typeCode) {
  int64_t offset = MOKA_TRY(offsetOf(self, array, index, true));
  BasicType from = newArrayType(typeCode);
  Value value = MOKA_TRY(widen(self, jni::valueOf(from, element), from, elementTypeOf(array)));
  storeValue(array.get(), offset, elementTypeOf(array), value);
  return {};
}

// Checks the arguments of Array.newInstance, and returns the class of the array to make. The order of the checks
// decides which exception is thrown when several apply.
Result<Class*> arrayTypeOf(Thread& self, Handle elementMirror, std::span<const int32_t> lengths) {
  if (!elementMirror) return raise(self, Error::NullPointer);
  if (lengths.empty() || lengths.size() > kMaxArrayDimensions) return raise(self, Error::IllegalArgument);
  for (int32_t length : lengths) {
    if (length < 0) return raise(self, Error::NegativeArraySize, "{}", length);
  }
  Class* klass = classOf(elementMirror);
  size_t dimensions = lengths.size() + klass->name.find_first_not_of('[');
  if (klass->basicType() == BasicType::Void || dimensions > kMaxArrayDimensions) {
    return raise(self, Error::IllegalArgument);
  }
  for (size_t i = 0; i < lengths.size(); i++) klass = MOKA_TRY(arrayClassOf(self, klass));
  return klass;
}

Result<Handle> newSingleArray(Thread& self, Handle elementMirror, int32_t length) {
  return newArray(self, MOKA_TRY(arrayTypeOf(self, elementMirror, {&length, 1})), length);
}

Result<Handle> newNestedArray(Thread& self, Handle elementMirror, Handle lengthArray) {
  int32_t dimensions = MOKA_TRY(getLength(self, lengthArray));
  std::vector<int32_t> lengths(lengthArray->elements<int32_t>(), lengthArray->elements<int32_t>() + dimensions);
  return newMultiArray(self, MOKA_TRY(arrayTypeOf(self, elementMirror, lengths)), lengths);
}

}  // namespace

void bindArray() {
  constexpr std::string_view kArray = "java/lang/reflect/Array";
  bindNative<getLength>(kArray, "getLength");
  bindNative<get>(kArray, "get");
  bindNative<set>(kArray, "set");
  bindNative<newSingleArray>(kArray, "newArray");
}

MOKA_EXPORT(JVM_GetArrayElement, get);
MOKA_EXPORT(JVM_GetArrayLength, getLength);
MOKA_EXPORT(JVM_GetPrimitiveArrayElement, getPrimitive);
MOKA_EXPORT(JVM_NewArray, newSingleArray);
MOKA_EXPORT(JVM_NewMultiArray, newNestedArray);
MOKA_EXPORT(JVM_SetArrayElement, set);
MOKA_EXPORT(JVM_SetPrimitiveArrayElement, setPrimitive);

}  // namespace moka::library
