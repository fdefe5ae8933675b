// The named counters that the JDK reads through jdk.internal.perf.Perf. They lie in one block of memory, in the layout
// that sun.management.counter.perf parses, so a reader always sees their present values. No other process can.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>

namespace moka::perf_data {

// The values of sun.management.counter.Variability and Units. A tick is a nanosecond.
enum class Variability : int32_t { Constant = 1, Monotonic, Variable };
enum class Units : int32_t { None = 1, Bytes, Ticks, Events, String, Hertz };

// Each returns the zeroed place of a new counter's value, which lasts as long as the process, or null if the name is
// taken. Once the block is full, a new counter works but is not listed.
int64_t* addNumber(std::string_view name, Variability variability, Units units);
char* addText(std::string_view name, Variability variability, size_t bytes);

std::span<char> block();

}  // namespace moka::perf_data
