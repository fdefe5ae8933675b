// The lock stack: the objects that a thread has fast-locked, oldest first. An entry with bit 0 set is a recursive lock
// of an object that an earlier entry holds.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace moka {

struct Object;

// Compiled code pushes and pops through `top` and `end`. There is a null entry below the first, so it can read the top
// entry without testing for an empty stack.
struct LockStack {
  static constexpr size_t kFirstCapacity = 16;
  static constexpr uintptr_t kRecursive = 1;

  static Object* objectOf(uintptr_t entry) { return reinterpret_cast<Object*>(entry & ~kRecursive); }
  static bool isRecursive(uintptr_t entry) { return (entry & kRecursive) != 0; }

  uintptr_t* bottom() { return storage.data() + 1; }
  std::span<uintptr_t> entries() { return {bottom(), top}; }

  void push(uintptr_t entry) {
    if (top == end) [[unlikely]] {
      size_t depth = entries().size();
      storage.resize(1 + 2 * depth);
      top = bottom() + depth;
      end = top + depth;
    }
    *top++ = entry;
  }

  std::vector<uintptr_t> storage = std::vector<uintptr_t>(1 + kFirstCapacity);
  uintptr_t* top = bottom();  // The first free entry.
  uintptr_t* end = top + kFirstCapacity;
};

}  // namespace moka
