// The flags as data, for code that lists them.
#pragma once

#include <span>
#include <variant>

#include "runtime/base/flags.h"

namespace moka::flags {

struct Flag {
  std::string_view name;
  std::variant<Bool*, Int*, Size*, Double*, String*> value;
  const char* help;
  bool wasSet = false;
};

std::span<const Flag> all();
bool wasSet(std::string_view name);

// On one line, as options: those that were set, and the heap sizes.
void printSet();

}  // namespace moka::flags
