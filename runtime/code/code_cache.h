// The code cache: the executable memory, below 2 GB, that holds generated code.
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

// Reserves the cache. Returns false if the system refuses.
bool initialize();

// Allocates memory for a compiled method. Returns null if the cache is full, apart from a small reserve that only stubs
// may use.
uint8_t* allocate(size_t bytes);
void release(uint8_t* start, size_t bytes);
// Whether allocate() has failed on this thread since the thread last called this function.
bool takeRefusal();

// Allocates memory for a stub, relocates the stub and copies it there. The VM cannot go on without its stubs, so if the
// cache is full this uses metadata memory instead. Returns null if the system refuses to make that executable.
uint8_t* place(asmjit::CodeHolder& code);

// Makes newly written code visible to instruction fetch. Call it before the code's address is published. It does
// nothing on a processor that keeps its instruction cache coherent.
void flushInstructionCache(uint8_t* start, size_t bytes);

// Names a stub to profilers, and to `perf` under -XX:+PerfMap.
void announce(const uint8_t* start, size_t bytes, std::string_view name);

bool contains(const void* address);
const uint8_t* start();
size_t capacity();
size_t usedBytes();

}  // namespace moka::code_cache
