// The lock stack: the objects that a thread has fast-locked, oldest first. The low bits of an entry give its kind.
#pragma once

#include <atomic>
#include <cstdint>
#include <span>
#include <vector>

#include "runtime/object/object.h"

namespace moka {

// Compiled code pushes and pops through `top` and `end`. There is a null entry below the first, so it can read the top
// entry without testing for an empty stack.
struct LockStack {
  static constexpr size_t kFirstCapacity = 16;
  static constexpr uintptr_t kRecursive = 1;  // An earlier entry holds the object.
  static constexpr uintptr_t kBiased = 2;     // The object is biased to this thread. It may have several such entries.
  static constexpr uintptr_t kKindMask = kRecursive | kBiased;
  static constexpr uint32_t kNoBias = mark::kForwarded;  // It matches no mark.

  static Object* objectOf(uintptr_t entry) { return reinterpret_cast<Object*>(entry & ~kKindMask); }
  static bool isRecursive(uintptr_t entry) { return (entry & kRecursive) != 0; }
  static bool isBiased(uintptr_t entry) { return (entry & kBiased) != 0; }
  // The objects that these entries hold, each once.
  static std::vector<Object*> objectsOf(std::span<const uintptr_t> entries);

  ~LockStack();

  uintptr_t* bottom() { return storage.data() + 1; }
  std::span<uintptr_t> entries() { return {bottom(), top}; }

  void push(uintptr_t entry) {
    if (top == end) [[unlikely]]
      grow();
    *top = entry;
    std::atomic_ref(top).store(top + 1, std::memory_order_release);
  }
  void grow();

  std::vector<uintptr_t> storage = std::vector<uintptr_t>(1 + kFirstCapacity);
  uintptr_t* top = bottom();  // The first free entry.
  uintptr_t* end = top + kFirstCapacity;

  // These belong to biased_locking.h.
  uint32_t bias = kNoBias;  // The bits of kBiasMask in the mark of an object that is biased to this thread.
  std::atomic<bool> isDisturbed = false;  // Another thread has revoked a bias since this one last settled.
  int32_t disturbancesLeft = 10'000;      // Once none is left, the thread takes no more biases.
};

}  // namespace moka
