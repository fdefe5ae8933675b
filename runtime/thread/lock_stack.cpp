#include "runtime/thread/lock_stack.h"

#include <algorithm>

#include "runtime/thread/biased_locking.h"

namespace moka {

std::vector<Object*> LockStack::objectsOf(std::span<const uintptr_t> entries) {
  std::vector<Object*> objects;
  for (uintptr_t entry : entries) {
    bool isRepeated = isRecursive(entry) || (isBiased(entry) && std::ranges::count(objects, objectOf(entry)) != 0);
    if (!isRepeated) objects.push_back(objectOf(entry));
  }
  return objects;
}

LockStack::~LockStack() {
  top = bottom();  // The objects of a thread that has ended are no longer roots.
  biased_locking::retire(*this);
}

void LockStack::grow() {
  biased_locking::retire(*this);
  size_t depth = entries().size();
  storage.resize(1 + 2 * depth);
  top = bottom() + depth;
  end = top + depth;
}

}  // namespace moka
