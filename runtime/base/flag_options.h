// Flags as the user writes and reads them: applies a -XX option to its flag, and prints the flags.
#pragma once

#include <optional>
#include <string_view>

#include "runtime/base/flag_table.h"

namespace moka::flags {

// Applies what follows "-XX:", which is "+Name", "-Name" or "Name=value". The range is not checked until finish(),
// since a later option may replace the value.
Checked<> set(std::string_view setting);

// Parses a value for a flag as a tool gives it, which for a switch is true, false, 1 or 0. The range is not checked.
Checked<Value> parseFor(const Flag& flag, std::string_view text);

// Parses a count such as "4096", "0x1000" or "512m". Returns nothing if it is malformed, or above INT64_MAX.
std::optional<size_t> parseSize(std::string_view text);

// Prints every flag, for -XX:+PrintFlagsFinal.
void printAll();
std::string describeAll();  // The text that it prints.
// Prints the flags that were set, and the heap sizes, as one line of options. This is -XX:+PrintCommandLineFlags.
void printSet();

}  // namespace moka::flags
