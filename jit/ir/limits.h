// Limits on the time and memory of one compilation, as listed in docs/limits.md. The checks do nothing on a thread that
// has no Budget.
//
// A check that fails throws Exceeded, which only the driver catches. So a check must not stand where a lock is held or
// memory is owned by hand.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>

namespace moka::jit {
class Graph;
}

namespace moka::jit::limits {

struct Exceeded {
  std::string reason;
};

// Applies the limits to the calling thread for as long as it lives, which is one compilation.
class Budget {
 public:
  Budget();
  ~Budget();
  Budget(const Budget&) = delete;
  Budget& operator=(const Budget&) = delete;
};

bool isOutOfTime();
// Throws once -XX:CompileTimeLimit has passed. It reads a clock, so call it in outer loops and not for every node.
void checkTime();
void checkNodeCount(uint32_t nodes);
void checkLoopDepth(int depth);
// Counts the slots of a frame that the frontend has copied, and throws when there have been too many.
void spendSlots(size_t slots);
// Throws if a graph that has been through all passes would take LLVM too long.
void checkSizeForLlvm(const Graph& graph);

}  // namespace moka::jit::limits
