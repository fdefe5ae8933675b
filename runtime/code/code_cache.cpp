#include "runtime/code/code_cache.h"

#include <asmjit/core.h>
#include <sys/mman.h>

#include "runtime/base/basic_type.h"
#include "runtime/base/flags.h"
#include "runtime/base/low_memory.h"
#include "runtime/base/mutex.h"
#include "runtime/base/perf_map.h"
#include "runtime/base/range_allocator.h"
#include "runtime/code/code_events.h"

namespace moka::code_cache {
namespace {

constexpr size_t kStubReserve = size_t{256} << 10;

Mutex mutex{LockRank::CodeCache};
uint8_t* base = nullptr;
RangeAllocator freeMemory;
// perf cannot choose between two names for one address, so -XX:+PerfMap keeps freed code here until nothing else fits.
RangeAllocator retiredMemory;
std::vector<GeneratedStub> generatedStubs;
thread_local bool wasRefused = false;

size_t freeBytes() { return freeMemory.freeBytes() + retiredMemory.freeBytes(); }

uint8_t* take(size_t bytes, size_t reserve) {
  bytes = alignUp(bytes, kAlignment);
  std::lock_guard lock(mutex);
  if (freeBytes() < bytes + reserve) return nullptr;
  if (uintptr_t start = freeMemory.take(bytes)) return reinterpret_cast<uint8_t*>(start);
  for (auto [start, size] : retiredMemory.freeRanges()) freeMemory.give(start, size);
  retiredMemory = {};
  return reinterpret_cast<uint8_t*>(freeMemory.take(bytes));
}

uint8_t* takeFromMetadata(size_t bytes) {
  constexpr size_t kPageBytes = 4096, kLeastGrowth = size_t{256} << 10;
  static Arena arena;
  static RangeAllocator executable;
  bytes = alignUp(bytes, kAlignment);
  std::lock_guard lock(mutex);
  if (executable.largestFreeBytes() < bytes) {
    size_t size = alignUp(bytes, kLeastGrowth);
    uintptr_t start = alignUp(reinterpret_cast<uintptr_t>(arena.allocate(size + kPageBytes)), kPageBytes);
    if (mprotect(reinterpret_cast<void*>(start), size, PROT_READ | PROT_WRITE | PROT_EXEC) != 0) return nullptr;
    executable.give(start, size);
  }
  return reinterpret_cast<uint8_t*>(executable.take(bytes));
}

}  // namespace

bool initialize() {
  base = static_cast<uint8_t*>(reserveLowMemory(capacity(), true));
  if (base != nullptr) freeMemory.give(reinterpret_cast<uintptr_t>(base), capacity() / kAlignment * kAlignment);
  return base != nullptr;
}

uint8_t* allocate(size_t bytes) {
  uint8_t* memory = take(bytes, std::min(kStubReserve, capacity() / 16));
  wasRefused |= memory == nullptr;
  return memory;
}

void release(uint8_t* start, size_t bytes) {
  std::lock_guard lock(mutex);
  RangeAllocator& destination = flags::PerfMap ? retiredMemory : freeMemory;
  destination.give(reinterpret_cast<uintptr_t>(start), alignUp(bytes, kAlignment));
}

bool takeRefusal() { return std::exchange(wasRefused, false); }

uint8_t* place(asmjit::CodeHolder& code) {
  code.flatten();
  code.resolveUnresolvedLinks();
  size_t size = code.codeSize();
  uint8_t* memory = take(size, 0);
  if (memory == nullptr) memory = takeFromMetadata(size);
  if (memory == nullptr) return nullptr;
  code.relocateToBase(reinterpret_cast<uint64_t>(memory));
  code.copyFlattenedData(memory, size);
  flushInstructionCache(memory, size);
  return memory;
}

void flushInstructionCache(uint8_t* start, size_t bytes) {
  __builtin___clear_cache(reinterpret_cast<char*>(start), reinterpret_cast<char*>(start + bytes));
}

void announce(const uint8_t* start, size_t bytes, std::string_view name) {
  if (flags::PerfMap) addToPerfMap(lowAddress(start), bytes, name);
  GeneratedStub stub{std::string(name), start, bytes};
  {
    std::lock_guard lock(mutex);
    generatedStubs.push_back(stub);
  }
  events::stubGenerated.announce(stub);
}

bool contains(const void* address) { return address >= base && address < base + capacity(); }
const uint8_t* start() { return base; }
size_t capacity() { return flags::ReservedCodeCacheSize; }

size_t usedBytes() {
  std::lock_guard lock(mutex);
  return capacity() - freeBytes();
}

}  // namespace moka::code_cache

std::vector<moka::GeneratedStub> moka::stubsSoFar() {
  std::lock_guard lock(code_cache::mutex);
  return code_cache::generatedStubs;
}
