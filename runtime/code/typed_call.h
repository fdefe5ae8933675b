// Calls a typed C++ function on behalf of generated code, which passes every argument and result as 64 raw bits.
//
// The function takes a Thread&, then any of bool, integers, enums, float, double, Handle and pointers to metadata.
// It returns one of these, Object*, Value or void, alone or in a Result.
#pragma once

#include <bit>
#include <type_traits>

#include "runtime/thread/thread.h"

namespace moka::typed_call {

template <typename T>
T fromBits(uint64_t bits) {
  if constexpr (std::is_same_v<T, bool>) {
    return static_cast<uint8_t>(bits) != 0;
  } else if constexpr (std::is_same_v<T, float>) {
    return std::bit_cast<float>(static_cast<uint32_t>(bits));
  } else if constexpr (std::is_same_v<T, double> || std::is_pointer_v<T>) {
    return std::bit_cast<T>(bits);
  } else {
    return static_cast<T>(bits);
  }
}

template <typename T>
uint64_t toBits(T value) {
  if constexpr (std::is_same_v<T, Handle>) {
    return toBits(value.get());
  } else if constexpr (std::is_same_v<T, Value>) {
    return value.asSlot().bits;
  } else if constexpr (std::is_same_v<T, float>) {
    return std::bit_cast<uint32_t>(value);
  } else if constexpr (std::is_same_v<T, double> || std::is_pointer_v<T>) {
    return std::bit_cast<uint64_t>(value);
  } else {
    return static_cast<uint64_t>(value);
  }
}

template <typename T>
uint64_t toBits(Result<T> result) {
  if constexpr (std::is_void_v<T>) {
    return 0;
  } else {
    return result ? toBits(result.value()) : 0;
  }
}

template <typename R>
inline constexpr bool kHasValue = !std::is_void_v<R> && !std::is_same_v<R, Result<void>> && !std::is_same_v<R, Thrown>;

// Calls the function, and returns the bits of its result, or zero if it has none or has thrown.
template <auto Function, typename... Args>
uint64_t invoke(Thread& self, Args... args) {
  if constexpr (kHasValue<decltype(Function(self, args...))>) {
    return toBits(Function(self, args...));
  } else {
    static_cast<void>(Function(self, args...));
    return 0;
  }
}

}  // namespace moka::typed_call
