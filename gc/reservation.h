// Reserves ranges of address space, whose pages use no memory until they are touched.
#pragma once

#include <cstddef>
#include <cstdint>

namespace moka::gc {

inline constexpr size_t kCacheLine = 64;
inline constexpr size_t kMegabyte = size_t{1} << 20;
inline constexpr size_t kHugePage = 2 * kMegabyte;

class Reservation {
 public:
  Reservation() = default;
  ~Reservation();
  Reservation(const Reservation&) = delete;
  Reservation& operator=(const Reservation&) = delete;

  // Reserves zeroed memory that is aligned to a huge page, at exactly `address` unless that is 0. Returns false if the
  // system refuses.
  bool reserve(size_t bytes, uintptr_t address = 0);

  template <typename T = char>
  T* start() const {
    return reinterpret_cast<T*>(start_);
  }

  // Asks for transparent huge pages for the first `bytes`, and for ordinary pages for the rest.
  void preferHugePages(size_t bytes) const;
  // Gives back the pages from this offset on, unless the program has locked its memory, as with mlockall.
  void discardFrom(size_t offset) const;
  // Zeroes the whole reservation. It gives the pages back if it can, and overwrites them if they are locked.
  void clear() const;

 private:
  char* mapping_ = nullptr;
  size_t mappedBytes_ = 0;
  char* start_ = nullptr;
};

// Maps zeroed pages at exactly this address. False if it is taken, or the system refuses.
bool mapAt(char* address, size_t bytes);

// Gives back the whole pages between the two, unless -XX:+AlwaysPreTouch.
void discard(char* from, char* to);

// Writes to each page, so that the system supplies it now. Their contents stay, even if another thread writes.
void touch(char* from, size_t bytes);

}  // namespace moka::gc
