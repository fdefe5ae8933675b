// Single instructions that C++ has no words for.
#pragma once

#include <cstddef>
#include <cstdint>

namespace moka::cpu {

// Tells the processor that the thread is spinning, so that it leaves the core to the other hardware thread.
inline void hintSpinning() { __builtin_ia32_pause(); }

// Stores `count` copies of a word, each in one piece, and returns their end. It is fast, but slow to start.
inline char* storeWords(char* start, size_t count, uint64_t word) {
  asm volatile("rep stosq" : "+D"(start), "+c"(count) : "a"(word) : "memory");
  return start;
}

template <typename Action>
[[gnu::target("popcnt"), gnu::flatten]] void runWithPopcnt(Action action) {
  action();
}

// Runs the action with std::popcount compiled to one instruction, if the processor has it. The first x86-64 processors
// do not, so the build cannot assume it.
template <typename Action>
void runCountingBits(Action action) {
  if (__builtin_cpu_supports("popcnt")) {
    runWithPopcnt(action);
  } else {
    action();
  }
}

}  // namespace moka::cpu
