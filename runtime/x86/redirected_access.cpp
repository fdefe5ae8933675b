#include "runtime/x86/redirected_access.h"

#include <algorithm>
#include <cstring>
#include <initializer_list>

namespace moka {
namespace {

enum OpcodeMap : uint8_t { kOneByte, k0F, k0F38, k0F3A };

bool isOneOf(uint8_t byte, std::initializer_list<uint8_t> values) { return std::ranges::count(values, byte) != 0; }

int immediateBytes(int map, uint8_t opcode, uint8_t modRm, int wordBytes) {
  if (map == k0F) return isOneOf(opcode, {0x70, 0x71, 0x72, 0x73, 0xa4, 0xac, 0xba, 0xc2, 0xc4, 0xc5, 0xc6}) ? 1 : 0;
  if (map != kOneByte) return map == k0F3A ? 1 : 0;
  bool isTest = (modRm & 0x30) == 0;
  if (isOneOf(opcode, {0x6b, 0x80, 0x83, 0xc0, 0xc1, 0xc6}) || (opcode == 0xf6 && isTest)) return 1;
  return isOneOf(opcode, {0x69, 0x81, 0xc7}) || (opcode == 0xf7 && isTest) ? wordBytes : 0;
}

// The ModRM byte, with its SIB byte and displacement.
int addressBytes(const uint8_t* modRm) {
  int mode = *modRm >> 6;
  bool hasSib = (*modRm & 7) == 4;
  bool lacksBase = mode == 0 && (modRm[hasSib ? 1 : 0] & 7) == 5;
  return 1 + (hasSib ? 1 : 0) + (mode == 1 ? 1 : mode == 2 || lacksBase ? 4 : 0);
}

}  // namespace

void RedirectedAccess::copyFrom(const uint8_t* pc) {
  const uint8_t* at = pc;
  int wordBytes = 4;
  for (; isOneOf(*at, {0x66, 0xf0, 0xf2, 0xf3, 0x2e, 0x3e}); at++) wordBytes = *at == 0x66 ? 2 : wordBytes;
  if ((*at & 0xf0) == 0x40) at++;  // REX.
  int map = kOneByte;
  if (*at == 0xc5 || *at == 0xc4 || *at == 0x62) {  // VEX and EVEX.
    map = *at == 0xc5 ? k0F : at[1] & 3;
    at += *at == 0xc5 ? 2 : *at == 0xc4 ? 3 : 4;
  } else if (*at == 0x0f) {
    map = at[1] == 0x38 ? k0F38 : at[1] == 0x3a ? k0F3A : k0F;
    at += map == k0F ? 1 : 2;
  }
  const uint8_t* modRm = at + 1;
  const uint8_t* immediate = modRm + addressBytes(modRm);
  const uint8_t* successor = immediate + immediateBytes(map, *at, *modRm, wordBytes);

  constexpr uint8_t kRipRelative = 5;
  constexpr uint8_t kJumpThroughNextWord[] = {0xff, 0x25, 0, 0, 0, 0};
  uint8_t* out = std::copy(pc, modRm, code);
  *out++ = (*modRm & 0x38) | kRipRelative;
  uint8_t* end = std::copy(immediate, successor, out + sizeof(int32_t));
  auto distance = static_cast<int32_t>(operand - end);
  std::memcpy(out, &distance, sizeof distance);
  std::memcpy(std::ranges::copy(kJumpThroughNextWord, end).out, &successor, sizeof successor);
  std::ranges::fill(operand, 0);
}

}  // namespace moka
