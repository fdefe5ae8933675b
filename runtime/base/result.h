// The result of anything that can throw a Java exception. A failed result is empty: the Throwable waits in the
// Thread, where the collector sees it.
#pragma once

#include <utility>

namespace moka {

struct Thrown {};

template <typename T>
class [[nodiscard]] Result {
 public:
  Result(T value) : value_(std::move(value)), ok_(true) {}
  Result(Thrown /*unused*/) {}

  explicit operator bool() const { return ok_; }
  const T& value() const { return value_; }
  T take() && { return std::move(value_); }

 private:
  T value_{};
  bool ok_ = false;
};

template <>
class [[nodiscard]] Result<void> {
 public:
  Result() = default;
  Result(Thrown /*unused*/) : ok_(false) {}

  explicit operator bool() const { return ok_; }
  void take() && {}

 private:
  bool ok_ = true;
};

}  // namespace moka

// The value of a Result, or else an early return that passes the exception on.
#define MOKA_TRY(...)             \
  ({                              \
    auto result_ = (__VA_ARGS__); \
    if (!result_) [[unlikely]]    \
      return ::moka::Thrown{};    \
    std::move(result_).take();    \
  })
