// -XX:+PerfMap: the file in which `perf` looks up the names of generated code.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

namespace moka {

// Adds a line to /tmp/perf-PID.map. The first failure gives a warning.
void addToPerfMap(uint32_t start, size_t bytes, std::string_view name);

}  // namespace moka
