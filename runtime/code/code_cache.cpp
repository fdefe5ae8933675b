#include "runtime/code/code_cache.h"

#include <asmjit/core.h>
#include <fmt/core.h>
#include <unistd.h>

#include <map>

#include "runtime/base/basic_type.h"
#include "runtime/base/flags.h"
#include "runtime/base/low_memory.h"

namespace moka::code_cache {
namespace {

std::mutex mutex;
uint8_t* base = nullptr;
size_t top = 0;
auto& released = *new std::multimap<size_t, uint8_t*>;

}  // namespace

bool initialize() {
  base = static_cast<uint8_t*>(reserveLowMemory(capacity(), true));
  return base != nullptr;
}

uint8_t* allocate(size_t bytes) {
  bytes = alignUp(bytes, kAlignment);
  std::lock_guard lock(mutex);
  if (auto fit = released.lower_bound(bytes); fit != released.end()) {
    auto [size, block] = *fit;
    released.erase(fit);
    if (size > bytes) released.emplace(size - bytes, block + bytes);
    return block;
  }
  return bytes <= capacity() - top ? base + std::exchange(top, top + bytes) : nullptr;
}

void release(uint8_t* start, size_t bytes) {
  std::lock_guard lock(mutex);
  released.emplace(alignUp(bytes, kAlignment), start);
}

uint8_t* place(asmjit::CodeHolder& code) {
  code.flatten();
  code.resolveUnresolvedLinks();
  size_t size = code.codeSize();
  uint8_t* memory = allocate(size);
  if (memory == nullptr) return nullptr;
  code.relocateToBase(reinterpret_cast<uint64_t>(memory));
  code.copyFlattenedData(memory, size);
  return memory;
}

void announce(const uint8_t* start, size_t bytes, std::string_view name) {
  if (!flags::PerfMap) return;
  static FILE* file = std::fopen(fmt::format("/tmp/perf-{}.map", getpid()).c_str(), "we");
  if (file == nullptr) return;
  fmt::print(file, "{:x} {:x} {}\n", lowAddress(start), bytes, name);
  std::fflush(file);
}

bool contains(const void* address) { return address >= base && address < base + capacity(); }
const uint8_t* start() { return base; }
size_t capacity() { return flags::ReservedCodeCacheSize; }

size_t usedBytes() {
  std::lock_guard lock(mutex);
  return top;
}

}  // namespace moka::code_cache
