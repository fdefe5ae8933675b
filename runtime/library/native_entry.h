// The way from C into the VM. A JNI function or a JVM_* export is written as a typed function of a Thread&; the
// adapter here makes the thread Running, converts arguments and result, and frees the handles made meanwhile.
//
//   JNIEnv*      Thread&                          jmethodID, jfieldID   Method*, Field*
//   jobject      Handle, or Class* for a mirror   const char*           std::string_view
//
// A function that throws returns zero to C, and leaves its exception pending.
#pragma once

#include <jni.h>

#include <type_traits>

#include "runtime/base/result.h"
#include "runtime/library/method_id.h"
#include "runtime/object/weak_reads.h"
#include "runtime/thread/safepoint.h"

namespace moka::jni {

inline Thread& threadOf(JNIEnv* env) { return *reinterpret_cast<JniEnvironment*>(env)->thread; }
inline JNIEnv* envOf(Thread& self) { return reinterpret_cast<JNIEnv*>(&self.jni); }

inline bool isWeak(jobject reference) { return (reinterpret_cast<uintptr_t>(reference) & kWeakTag) != 0; }
inline Object** slotOf(jobject reference) {
  return reinterpret_cast<Object**>(reinterpret_cast<uintptr_t>(reference) & ~kWeakTag);
}
// Returns what a weak reference refers to, as a new handle of the calling thread.
Object** strengthen(jobject weak);
inline Handle handleOf(jobject reference) {
  return Handle(isWeak(reference) ? strengthen(reference) : reinterpret_cast<Object**>(reference));
}

jobject newLocalReference(Thread& self, Object* object);
Value valueOf(BasicType type, jvalue value);

// A parameter that the function has no use for, such as the class of a static native method.
using Unused = const void*;

// Converts an argument from its C type to the type that the typed function takes.
template <typename T, typename C>
T fromC(C value) {
  if constexpr (std::is_same_v<T, Handle>) {
    return handleOf(value);
  } else if constexpr (std::is_same_v<T, Class*>) {
    return handleOf(value) ? classOfMirror(handleOf(value).get()) : nullptr;
  } else if constexpr (std::is_same_v<T, Method*>) {
    return value != nullptr ? &methodAt(value)->identity() : nullptr;
  } else if constexpr (std::is_same_v<T, Field*>) {
    return reinterpret_cast<T>(value);
  } else if constexpr (std::is_same_v<T, std::string_view>) {
    return value != nullptr ? value : "";
  } else if constexpr (std::is_same_v<T, Value> && std::is_pointer_v<C>) {
    return handleOf(value);
  } else if constexpr (std::is_same_v<T, Value> && std::is_same_v<C, jboolean>) {
    return value != 0;
  } else {
    return value;
  }
}

inline Object* objectOf(Object* object) { return object; }
inline Object* objectOf(Handle handle) { return handle.get(); }
inline Object* objectOf(Value value) { return value.asHandle().get(); }
inline Object* objectOf(Class* klass) { return klass != nullptr ? klass->mirror().get() : nullptr; }

template <typename T>
inline constexpr bool kIsObject = std::is_same_v<T, Object*> || std::is_same_v<T, Handle> || std::is_same_v<T, Class*>;

// Converts a function's result to its C type, and releases the handles from `mark` on. An object becomes a local
// reference.
template <typename C, typename T>
C toC(Thread& self, Object** mark, T value) {
  if constexpr (std::is_pointer_v<C> && (kIsObject<T> || std::is_same_v<T, Value>)) {
    Object* object = objectOf(value);
    self.handles.top = mark;
    return static_cast<C>(newLocalReference(self, object));
  } else {
    self.handles.top = mark;
    if constexpr (std::is_same_v<T, Method*>) {
      return value != nullptr ? toId(value->identity()) : nullptr;
    } else if constexpr (std::is_same_v<T, Field*>) {
      return reinterpret_cast<C>(value);
    } else if constexpr (!std::is_same_v<T, Value>) {
      return value;
    } else if constexpr (std::is_same_v<C, jfloat>) {
      return value.asFloat();
    } else if constexpr (std::is_same_v<C, jdouble>) {
      return value.asDouble();
    } else {
      return static_cast<C>(value.asLong());
    }
  }
}

template <typename C, typename T>
C toC(Thread& self, Object** mark, Result<T> result) {
  if (result) return toC<C>(self, mark, result.value());
  self.handles.top = mark;
  return C{};
}

// The C type that stands for a typed function's parameter or result.
template <typename T>
struct CType {
  using Type = std::conditional_t<kIsObject<T>, jobject, T>;
};
template <typename T>
struct CType<Result<T>> : CType<T> {};
template <>
struct CType<Thrown> : CType<void> {};
template <>
struct CType<bool> : CType<jboolean> {};
template <>
struct CType<std::string_view> : CType<const char*> {};

// The adapter for a typed function. call() is what C calls, and exported() returns it with the C signature deduced.
template <auto Function>
struct Entry;

template <typename R, typename... Parameters, R (*Function)(Thread&, Parameters...)>
struct Entry<Function> {
  template <typename C, typename... Args>
  static C call(JNIEnv* env, Args... args) {
    Thread& self = threadOf(env);
    RunningScope running(self);
    Object** mark = self.handles.top;
    if constexpr (std::is_void_v<C>) {
      static_cast<void>(Function(self, fromC<Parameters>(args)...));
      self.handles.top = mark;
    } else {
      return toC<C>(self, mark, Function(self, fromC<Parameters>(args)...));
    }
  }

  using Exported = typename CType<R>::Type(JNIEnv*, typename CType<Parameters>::Type...);
  static Exported* exported() { return call<typename CType<R>::Type, typename CType<Parameters>::Type...>; }
};

// Stores the adapter of a typed function in one slot of a function table. The slot's type gives the C signature.
template <auto Function, typename C, typename... Args>
void fill(C (*&slot)(JNIEnv*, Args...)) {
  slot = Entry<Function>::template call<C, Args...>;
}

}  // namespace moka::jni

// Exports a plain C function, without an adapter. Use it for one that takes no JNIEnv, or never touches an object.
#define MOKA_C_EXPORT extern "C" JNIEXPORT

// Exports the adapter of a typed function under a C name. It uses an ELF indirect function (ifunc), which is the only
// way to give such a name to an instance of a template.
#define MOKA_EXPORT(symbol, ...)                                            \
  extern "C" ::moka::jni::Entry<__VA_ARGS__>::Exported* resolve##symbol() { \
    return ::moka::jni::Entry<__VA_ARGS__>::exported();                     \
  }                                                                         \
  MOKA_C_EXPORT ::moka::jni::Entry<__VA_ARGS__>::Exported symbol __attribute__((ifunc("resolve" #symbol)))
