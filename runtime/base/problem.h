// Makes the Problem that a failed Checked<T> holds. It is apart from result.h, so that only its users include fmt.
#pragma once

#include <fmt/core.h>

#include <utility>

#include "runtime/base/result.h"

namespace moka {

// As in `return problem("cannot open '{}'", path);`.
template <typename... Args>
Problem problem(fmt::format_string<Args...> format, Args&&... args) {
  return {fmt::format(format, std::forward<Args>(args)...)};
}

}  // namespace moka
