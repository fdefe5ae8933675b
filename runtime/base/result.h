// The one way in which a function reports that it failed.
//
//   Result<T>    a T, or else a Java exception. The Throwable itself waits in the Thread, where the collector sees it.
//   Checked<T>   a T, or else a Problem: a sentence for the user, such as what is wrong with an option or a file.
#pragma once

#include <string>
#include <utility>

namespace moka {

struct Thrown {};

struct Problem {
  std::string message;
};

template <typename T, typename Error = Thrown>
class [[nodiscard]] Result {
 public:
  Result(T value) : value_(std::move(value)), ok_(true) {}
  Result(Error error) : error_(std::move(error)) {}

  explicit operator bool() const { return ok_; }
  const T& value() const { return value_; }
  const Error& error() const { return error_; }
  T take() && { return std::move(value_); }

 private:
  T value_{};
  bool ok_ = false;
  [[no_unique_address]] Error error_{};
};

template <typename Error>
class [[nodiscard]] Result<void, Error> {
 public:
  Result() = default;
  Result(Error error) : ok_(false), error_(std::move(error)) {}

  explicit operator bool() const { return ok_; }
  const Error& error() const { return error_; }
  void take() && {}

 private:
  bool ok_ = true;
  [[no_unique_address]] Error error_{};
};

template <typename T = void>
using Checked = Result<T, Problem>;

}  // namespace moka

// The value of a Result, or else an early return that passes its failure on.
#define MOKA_TRY(...)             \
  ({                              \
    auto result_ = (__VA_ARGS__); \
    if (!result_) [[unlikely]]    \
      return result_.error();     \
    std::move(result_).take();    \
  })
