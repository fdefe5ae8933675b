// The bytecode that each instruction of a compiled method comes from, for profilers. A CodeImage says that only of
// calls.
#pragma once

#include <atomic>
#include <cstdint>
#include <vector>

namespace moka {

struct Method;

struct CodePositions {
  static constexpr int32_t kNone = -1;

  // A bytecode, and the call through which its method was inlined.
  struct Position {
    Method* method;
    int32_t bci;
    int32_t caller;  // An index into `positions`, or kNone.
  };

  // The instructions from this offset up to the next mark come from the position.
  struct Mark {
    uint32_t offset;
    int32_t position;
  };

  std::vector<Position> positions;
  std::vector<Mark> marks;  // By rising offset.

  // The table costs time and memory, so code gets one only if a profiler has set this before it is compiled.
  static inline std::atomic<bool> areWanted = false;
};

}  // namespace moka
