// Memory below 2 GB, which holds all metadata and code. An address there fits an object header and the absolute
// addressing mode of an instruction, and any two are within reach of a 32-bit call.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <new>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include "runtime/base/mutex.h"

namespace moka {

inline constexpr uintptr_t kLowMemoryEnd = uintptr_t{1} << 31;

inline uint32_t lowAddress(const void* pointer) { return static_cast<uint32_t>(reinterpret_cast<uintptr_t>(pointer)); }

// A 4-byte pointer into low memory. A store publishes what it points to.
template <typename T>
class Low {
 public:
  Low() = default;
  Low(T* pointer) : bits_(lowAddress(pointer)) {}
  Low& operator=(T* pointer) {
    __atomic_store_n(&bits_, lowAddress(pointer), __ATOMIC_RELEASE);
    return *this;
  }

  T* get() const { return reinterpret_cast<T*>(uintptr_t{__atomic_load_n(&bits_, __ATOMIC_ACQUIRE)}); }
  operator T*() const { return get(); }
  T* operator->() const { return get(); }

 private:
  uint32_t bits_ = 0;
};

// Reserves zeroed pages that stay for the life of the process, or returns null when low memory is used up.
void* reserveLowMemory(size_t bytes, bool executable);

// Zeroed low memory that is freed all at once. Any thread may allocate; the destructors of its contents never run.
class Arena {
 public:
  explicit Arena(bool isReclaimable = false);
  ~Arena();

  void* allocate(size_t bytes, size_t alignment = 8);

  template <typename T, typename... Args>
  T* make(Args&&... args) {
    return new (allocate(sizeof(T), alignof(T))) T(std::forward<Args>(args)...);
  }

  // For types whose default value is all zeroes.
  template <typename T>
  std::span<T> array(size_t count) {
    return {static_cast<T*>(allocate(sizeof(T) * count, alignof(T))), count};
  }

  template <typename T>
  std::span<T> copy(const std::vector<T>& items) {
    std::span<T> result = array<T>(items.size());
    std::copy(items.begin(), items.end(), result.begin());
    return result;
  }

  // The copy is followed by a zero byte.
  std::string_view copy(std::string_view text);

  // What all arenas hold, and what the reclaimable ones hold.
  static size_t totalBytes();
  static size_t reclaimableBytes();
  // Whether that much is free in one piece, which it maps if need be. An arena takes from the largest piece only what
  // fits no other, and ends the VM if nothing fits: see runtime/link/metaspace.h.
  static bool hasFreePiece(size_t bytes);
  // Whether that much fits a piece other than the largest.
  static bool hasHole(size_t bytes);
  // Gives the pages of destroyed arenas back to the system.
  static void returnFreePages();

 private:
  uintptr_t takeChunk(size_t bytes);

  Mutex mutex_{LockRank::Arena};
  uintptr_t top_ = 0;
  uintptr_t end_ = 0;
  size_t bytes_ = 0;
  std::vector<std::span<char>> chunks_;
  const bool isReclaimable_;
};

}  // namespace moka
