// The executable memory, below 2 GB, that holds all generated code.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

namespace asmjit {
inline namespace _abi_1_9 {
class CodeHolder;
}
}  // namespace asmjit

namespace moka::code_cache {

inline constexpr size_t kAlignment = 64;

// Returns false if the memory cannot be reserved.
bool initialize();

// For a compiled method. Returns null when the cache is full, but for a reserve that only stubs may use.
uint8_t* allocate(size_t bytes);
void release(uint8_t* start, size_t bytes);
// Whether allocate() has refused this thread since it last asked.
bool takeRefusal();

// For a stub: allocates, relocates and copies. A call cannot go on without its stub, so when the cache is full the
// stub goes among the metadata. Null if the system refuses that.
uint8_t* place(asmjit::CodeHolder& code);

// Names the code for `perf`, under -XX:+PerfMap.
void announce(const uint8_t* start, size_t bytes, std::string_view name);

bool contains(const void* address);
const uint8_t* start();
size_t capacity();
size_t usedBytes();

}  // namespace moka::code_cache
