#include "jit/aot/records.h"

#include <cstring>

namespace moka::jit::aot {

void shift(std::span<uint8_t> code, Relocation relocation, uint32_t targetMove, uint32_t codeMove) {
  uint32_t word = 0;
  std::memcpy(&word, &code[relocation.offset], sizeof word);
  word += targetMove - (relocation.isRelative != 0 ? codeMove : 0);
  std::memcpy(&code[relocation.offset], &word, sizeof word);
}

}  // namespace moka::jit::aot
