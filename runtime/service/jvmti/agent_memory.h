// Results in memory that the agent frees with Deallocate().
#pragma once

#include <algorithm>
#include <cstdlib>
#include <span>
#include <string_view>
#include <vector>

#include "runtime/service/jvmti/environment.h"

namespace moka::jvmti {

// The blocks that one function gives to the agent, which gets all of them or none. A block that cannot be allocated is
// null, and handOver() then fails.
class AgentMemory {
 public:
  AgentMemory() = default;
  ~AgentMemory() {
    for (void* block : blocks_) std::free(block);
  }
  AgentMemory(const AgentMemory&) = delete;
  AgentMemory& operator=(const AgentMemory&) = delete;

  void* allocate(size_t bytes) { return blocks_.emplace_back(std::malloc(std::max<size_t>(bytes, 1))); }

  template <typename T>
  T* copy(std::span<const T> items) {
    auto* block = static_cast<T*>(allocate(items.size_bytes()));
    if (block != nullptr) std::ranges::copy(items, block);
    return block;
  }

  char* copy(std::string_view text) {
    auto* block = static_cast<char*>(allocate(text.size() + 1));
    if (block != nullptr) *std::ranges::copy(text, block).out = '\0';
    return block;
  }

  Outcome<> handOver() {
    if (std::ranges::count(blocks_, nullptr) != 0) return JVMTI_ERROR_OUT_OF_MEMORY;
    blocks_.clear();
    return {};
  }

 private:
  std::vector<void*> blocks_;
};

// These three are for a function that has only one such result.
inline Outcome<> giveText(std::string_view text, char*& result) {
  AgentMemory memory;
  result = memory.copy(text);
  return memory.handOver();
}

template <typename T>
Outcome<> giveItems(std::span<const T> items, T*& result) {
  AgentMemory memory;
  result = memory.copy(items);
  return memory.handOver();
}

template <typename T>
Outcome<> giveList(const std::vector<T>& items, jint& count, T*& list) {
  count = static_cast<jint>(items.size());
  return giveItems<T>(items, list);
}

}  // namespace moka::jvmti
