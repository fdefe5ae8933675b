// What one compilation may cost: docs/limits.md. The checks do nothing on a thread that has no Budget.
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

// Lasts for one compilation.
class Budget {
 public:
  Budget();
  ~Budget();
  Budget(const Budget&) = delete;
  Budget& operator=(const Budget&) = delete;
};

bool isOutOfTime();
// Cheap enough for each turn of an outer loop whose turns may take as long as the graph is large.
void checkTime();
void checkNodeCount(uint32_t nodes);
void checkLoopDepth(int depth);
// For each copy of a frame's locals and stack that the frontend makes.
void spendSlots(size_t slots);
// Of a graph that has been through all passes.
void checkSizeForLlvm(const Graph& graph);

}  // namespace moka::jit::limits
