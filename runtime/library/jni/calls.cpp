// The JNI functions that call Java methods and constructors.
#include <alloca.h>

#include <cstdarg>

#include "runtime/bytecode/descriptor.h"
#include "runtime/library/jni/jni_support.h"
#include "runtime/link/resolution.h"

namespace moka::jni {
namespace {

template <bool IsStatic>
Result<Method*> getMethodId(Thread& self, Class* klass, std::string_view name, std::string_view descriptor) {
  Method* method = nullptr;
  if (!klass->isPrimitive()) {
    MOKA_TRY(ensureInitialized(self, klass));
    method = name.starts_with('<') ? klass->findMethod(name, descriptor) : lookupMethod(klass, name, descriptor);
  }
  if (method == nullptr || method->isStatic() != IsStatic) {
    return raise(self, Error::NoSuchMethod, "{}{}.{}{}", IsStatic ? "static " : "", klass->descriptor(), name,
                 descriptor);
  }
  return method;
}

// Reads the arguments that C passes after the method id, from an array of jvalue or a va_list, and makes the call.
class ArgumentReader {
 public:
  ArgumentReader(const jvalue* array) : array_(array) {}
  ArgumentReader(va_list list) : list_(list) {}

  Result<Value> call(Thread& self, Method* method, Handle receiver, bool isVirtual = false) {
    auto* values = static_cast<Value*>(alloca(method->argumentSlots * sizeof(Value)));
    Value* end = values;
    if (!method->isStatic()) *end++ = receiver;
    for (std::string_view parameter : MethodDescriptor(method->descriptor)) {
      BasicType type = basicTypeOf(parameter[0]);
      *end++ = valueOf(type, list_ != nullptr ? nextVariadic(type) : *array_++);
    }
    std::span<const Value> arguments(values, end);
    return isVirtual ? callVirtual(self, method, arguments) : callMethod(self, method, arguments);
  }

 private:
  jvalue nextVariadic(BasicType type) {
    switch (type) {
      case BasicType::Long: return {.j = va_arg(list_, jlong)};
      case BasicType::Float: return {.f = static_cast<float>(va_arg(list_, double))};
      case BasicType::Double: return {.d = va_arg(list_, double)};
      case BasicType::Reference: return {.l = va_arg(list_, jobject)};
      default: return {.i = va_arg(list_, jint)};
    }
  }

  const jvalue* array_ = nullptr;
  decltype(&std::declval<va_list&>()[0]) list_ = nullptr;
};

Result<Value> callNonvirtual(Thread& self, Handle receiver, Unused /*klass*/, Method* method, ArgumentReader reader) {
  if (!receiver) return raise(self, Error::NullPointer);
  return reader.call(self, method, receiver);
}

Result<Value> callSelected(Thread& self, Handle receiver, Method* method, ArgumentReader reader) {
  if (!receiver) return raise(self, Error::NullPointer);
  return reader.call(self, method, receiver, !method->cannotBeOverridden());
}

Result<Value> callStaticMethod(Thread& self, Unused /*klass*/, Method* method, ArgumentReader reader) {
  MOKA_TRY(ensureInitialized(self, method->holder));
  return reader.call(self, method, {});
}

Result<Handle> newObject(Thread& self, Class* klass, Method* constructor, ArgumentReader reader) {
  Handle object = MOKA_TRY(library::allocateInstance(self, klass));
  MOKA_TRY(reader.call(self, constructor, object));
  return object;
}

struct VariadicList {
  va_list list;
  ~VariadicList() { va_end(list); }
};

// Generates the three forms that JNI has of each call: variadic, with a va_list, and with an array. `Leading` are the
// types of the parameters before the method id.
template <auto Function, typename... Leading>
struct CallForms {
  template <typename C>
  static C variadic(JNIEnv* env, Leading... leading, jmethodID method, ...) {
    VariadicList rest;
    va_start(rest.list, method);
    return Entry<Function>::template call<C>(env, leading..., method, ArgumentReader(rest.list));
  }

  template <typename C>
  static C withList(JNIEnv* env, Leading... leading, jmethodID method, va_list list) {
    return Entry<Function>::template call<C>(env, leading..., method, ArgumentReader(list));
  }

  template <typename C>
  static C withArray(JNIEnv* env, Leading... leading, jmethodID method, const jvalue* array) {
    return Entry<Function>::template call<C>(env, leading..., method, ArgumentReader(array));
  }

  static void fill(auto& variadicSlot, auto& listSlot, auto& arraySlot) {
    variadicSlot = variadic;
    listSlot = withList;
    arraySlot = withArray;
  }
};

}  // namespace

Value valueOf(BasicType type, jvalue value) {
  switch (type) {
    case BasicType::Boolean: return value.z != 0;
    case BasicType::Byte: return int32_t{value.b};
    case BasicType::Char: return int32_t{value.c};
    case BasicType::Short: return int32_t{value.s};
    case BasicType::Int: return value.i;
    case BasicType::Long: return value.j;
    case BasicType::Float: return value.f;
    case BasicType::Double: return value.d;
    default: return handleOf(value.l);
  }
}

void addCallFunctions(JNINativeInterface_& table) {
  fill<getMethodId<false>>(table.GetMethodID);
  fill<getMethodId<true>>(table.GetStaticMethodID);
  fill<library::allocateInstance>(table.AllocObject);

#define FORMS(name) table.name, table.name##V, table.name##A
#define X(Type)                                                                          \
  CallForms<callSelected, jobject>::fill(FORMS(Call##Type##Method));                     \
  CallForms<callNonvirtual, jobject, jclass>::fill(FORMS(CallNonvirtual##Type##Method)); \
  CallForms<callStaticMethod, jclass>::fill(FORMS(CallStatic##Type##Method));
  MOKA_JNI_PRIMITIVES(X)
  X(Object)
  X(Void)
  CallForms<newObject, jclass>::fill(FORMS(NewObject));
#undef X
#undef FORMS
}

}  // namespace moka::jni
