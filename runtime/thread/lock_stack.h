// The objects that a thread has fast-locked, oldest first. An entry with bit 0 set repeats an earlier one.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace moka {

struct Object;

// Compiled code pushes and pops through `top` and `end`. The entry below the first is null, so the top can always be
// read.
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
