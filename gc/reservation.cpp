#include "gc/reservation.h"

#include <sys/mman.h>

#include <cstring>

#include "runtime/base/basic_type.h"
#include "runtime/base/flags.h"

namespace moka::gc {
namespace {

constexpr size_t kPage = 4096;
constexpr int kProtection = PROT_READ | PROT_WRITE;
constexpr int kMapFlags = MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE;

char* alignedUp(char* pointer, size_t alignment) {
  return reinterpret_cast<char*>(alignUp(reinterpret_cast<uintptr_t>(pointer), alignment));
}

}  // namespace

Reservation::~Reservation() {
  if (mapping_ != nullptr) munmap(mapping_, mappedBytes_);
}

bool Reservation::reserve(size_t bytes, uintptr_t address) {
  mappedBytes_ = alignUp(bytes, kPage) + (address == 0 ? kHugePage : 0);
  auto* wanted = reinterpret_cast<char*>(address);
  if (wanted != nullptr && !mapAt(wanted, mappedBytes_)) return false;
  void* mapping = wanted != nullptr ? wanted : mmap(nullptr, mappedBytes_, kProtection, kMapFlags, -1, 0);
  if (mapping == MAP_FAILED) return false;
  mapping_ = static_cast<char*>(mapping);
  start_ = alignedUp(mapping_, kHugePage);
  return true;
}

void Reservation::preferHugePages(size_t bytes) const {
  madvise(start_, bytes, MADV_HUGEPAGE);
  madvise(start_ + bytes, mapping_ + mappedBytes_ - (start_ + bytes), MADV_NOHUGEPAGE);
}

void Reservation::discardFrom(size_t offset) const { discard(start_ + offset, mapping_ + mappedBytes_); }

void Reservation::clear() const {
  size_t bytes = mapping_ + mappedBytes_ - start_;
  if (madvise(start_, bytes, MADV_DONTNEED) != 0) std::memset(start_, 0, bytes);
}

bool mapAt(char* address, size_t bytes) {
  void* mapping = mmap(address, bytes, kProtection, kMapFlags | MAP_FIXED_NOREPLACE, -1, 0);
  if (mapping != address && mapping != MAP_FAILED) munmap(mapping, bytes);  // Old kernels take the address as a hint.
  return mapping == address;
}

// MADV_POPULATE_WRITE would do, but it keeps every other thread from mapping memory until it is done.
void touch(char* from, size_t bytes) {
  for (size_t offset = 0; offset < bytes; offset += kPage)
    __sync_fetch_and_add(static_cast<volatile char*>(from + offset), 0);
}

void discard(char* from, char* to) {
  if (flags::AlwaysPreTouch) return;
  from = alignedUp(from, kPage);
  if (from < to) madvise(from, (to - from) & ~(kPage - 1), MADV_DONTNEED);
}

}  // namespace moka::gc
