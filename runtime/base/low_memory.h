// Memory below 2 GB, which holds all metadata and code. An address there needs only 32 bits, so it fits into an
// object's header and into an instruction's absolute operand. Any two such addresses are within reach of a 32-bit call.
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

// The 32-bit form of a pointer into low memory.
inline uint32_t lowAddress(const void* pointer) { return static_cast<uint32_t>(reinterpret_cast<uintptr_t>(pointer)); }

// A 4-byte pointer into low memory. Storing a pointer is a release and loading is an acquire, so a thread that reads
// the pointer also sees the initialised object.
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

// Hands out zeroed low memory, and frees all of it when it is destroyed. Any thread may allocate. The destructors of
// the objects in it never run.
class Arena {
 public:
  // `isReclaimable` says that the arena may be destroyed when classes are unloaded. It matters only to the statistics.
  explicit Arena(bool isReclaimable = false);
  ~Arena();

  void* allocate(size_t bytes, size_t alignment = 8);

  template <typename T, typename... Args>
  T* make(Args&&... args) {
    return new (allocate(sizeof(T), alignof(T))) T(std::forward<Args>(args)...);
  }

  // An array on which no constructor is run, so all zeroes must be a valid T.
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

  std::span<const uint8_t> copy(std::span<const uint8_t> bytes) {
    std::span<uint8_t> result = array<uint8_t>(bytes.size());
    std::copy(bytes.begin(), bytes.end(), result.begin());
    return result;
  }

  // Copies a text into the arena, with a zero byte after it.
  std::string_view copy(std::string_view text);

  // The bytes that all arenas have taken, and those that the reclaimable ones have.
  static size_t totalBytes();
  static size_t reclaimableBytes();
  // Whether the memory that arenas share has a free range of this size. It maps more low memory if it must. An
  // allocation that finds no room ends the VM, so callers ask first: see runtime/link/metaspace.h.
  static bool hasFreePiece(size_t bytes);
  // Whether this size fits a free range other than the largest. Arenas take the smallest range that fits, so such an
  // allocation leaves the largest range whole.
  static bool hasHole(size_t bytes);
  // Gives the pages of destroyed arenas back to the system.
  static void returnFreePages();

 private:
  uintptr_t takeChunk(size_t bytes);

  Mutex mutex_{LockRank::Arena};
  // The unused part of the current chunk.
  uintptr_t top_ = 0;
  uintptr_t end_ = 0;
  size_t bytes_ = 0;
  std::vector<std::span<char>> chunks_;
  const bool isReclaimable_;
};

}  // namespace moka
