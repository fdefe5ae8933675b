// The VM's own native methods: typed C++ functions that run without JNI, in the Running state.
//
//   Result<Handle> clone(Thread& self, Handle receiver);
//   bindNative<clone>("java/lang/Object", "clone");
//
// A static method gets no class argument. A Java char is a uint16_t. See typed_call.h for the other types.
#pragma once

#include <array>
#include <utility>

#include "runtime/code/typed_call.h"
#include "runtime/object/method.h"

namespace moka {

// Registers the invoker for the native methods of a boot class that have this name and, unless it is empty, this
// descriptor. With a descriptor, it also replaces a method that has bytecode. All binding is done before the first
// class is loaded.
void bindNativeInvoker(std::string_view className, std::string_view name, std::string_view descriptor,
                       NativeInvoker invoker);

// Gives each native method of a new class its invoker.
void attachNatives(ClassVersion& version);

// The invoker for every native method that is not bound here, which calls it through JNI. library::install() sets it,
// since JNI lies in a higher layer.
inline NativeInvoker jniInvoker;

namespace typed_call {

template <typename T>
T fromSlot(Slot* slot) {
  if constexpr (std::is_same_v<T, Handle>) {
    return Handle(&slot->ref);
  } else {
    return fromBits<T>(slot->bits);
  }
}

// Calls a typed function with its arguments read from the interpreter's slots, of which a long or double takes two.
template <auto Function, typename R, typename... Args, size_t... I>
uint64_t invokeOnSlots(Thread& self, [[maybe_unused]] Slot* arguments, R (* /*deduced*/)(Thread&, Args...),
                       std::index_sequence<I...> /*deduced*/) {
  [[maybe_unused]] constexpr auto kSlots = [] {
    std::array<int, sizeof...(Args) + 1> starts{};
    ((starts[I + 1] = starts[I] + (std::is_same_v<Args, int64_t> || std::is_same_v<Args, double> ? 2 : 1)), ...);
    return starts;
  }();
  return invoke<Function>(self, fromSlot<Args>(arguments - kSlots[I])...);
}

template <typename R, typename... Args>
constexpr auto indicesOf(R (* /*deduced*/)(Thread&, Args...)) {
  return std::index_sequence_for<Args...>();
}

}  // namespace typed_call

// Binds a typed C++ function, as bindNativeInvoker() does an invoker.
template <auto Function>
void bindNative(std::string_view className, std::string_view name, std::string_view descriptor = {}) {
  bindNativeInvoker(className, name, descriptor, [](Thread& self, Method& /*method*/, Slot* arguments) {
    return typed_call::invokeOnSlots<Function>(self, arguments, Function, typed_call::indicesOf(Function));
  });
}

}  // namespace moka
