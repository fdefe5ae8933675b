// The named counters that the JDK reads through jdk.internal.perf.Perf. They lie in one block of memory, in the layout
// that sun.management.counter.perf parses, so the JDK reads their present values directly. The block is private memory.
// Tools in other processes read a copy of it: see runtime/service/counters.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>

namespace moka::perf_data {

// The values of sun.management.counter.Variability and Units. A tick is a nanosecond.
enum class Variability : int32_t { Constant = 1, Monotonic, Variable };
enum class Units : int32_t { None = 1, Bytes, Ticks, Events, String, Hertz };

// Each adds a counter, and returns the address of its value, which starts as zeroes and lasts as long as the process.
// Returns null if the name is taken. Once the block is full, a new counter still works, but readers do not see it.
int64_t* addNumber(std::string_view name, Variability variability, Units units);
char* addText(std::string_view name, Variability variability, size_t bytes);

// The whole block, which Perf hands to Java as a ByteBuffer.
std::span<char> block();

// Brings a copy of the block up to date, in such a way that another process may read it meanwhile. The copy must start
// as zeroes, which tell its readers to wait.
void updateCopy(std::span<char> copy);

}  // namespace moka::perf_data
