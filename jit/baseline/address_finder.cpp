#include "jit/baseline/address_finder.h"

#include <algorithm>
#include <cstring>
#include <utility>

namespace moka::jit::baseline {

int64_t AddressFinder::expect(int64_t address, int64_t offset) {
  expected_.push_back({static_cast<uint32_t>(address + offset), static_cast<uint32_t>(address)});
  return address + offset;
}

void AddressFinder::findIn(Bytes code) {
  size_t start = std::exchange(searched_, code.size());
  while (!expected_.empty()) {
    Expected wanted = expected_.back();
    size_t announced = std::erase(expected_, wanted);
    size_t found = 0;
    for (size_t at = start; at + sizeof wanted.word <= code.size(); at++) {
      if (std::memcmp(&code[at], &wanted.word, sizeof wanted.word) != 0) continue;
      image_.relocations.push_back({static_cast<uint32_t>(at), false, wanted.target});
      found++;
    }
    image_.hasAllRelocations &= found == announced;
  }
}

}  // namespace moka::jit::baseline
