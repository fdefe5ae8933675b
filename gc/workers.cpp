#include "gc/workers.h"

#include <algorithm>

namespace moka::gc {
namespace {

constexpr size_t kLargestStack = size_t{256} << 30;  // So that those of all workers fit the address space.

}  // namespace

bool Workers::reserveStacks(size_t heapBytes) {
  size_t bytes = std::min(heapBytes / sizeof(uint32_t) * sizeof(WorkItem), kLargestStack);
  for (int worker = 0; worker < count(); worker++) {
    if (!stacks_[worker].reserve(worker, bytes)) return false;
  }
  return true;
}

void Workers::trimStacks() {
  for (WorkStack& stack : stacks_) stack.trim();
}

}  // namespace moka::gc
