#include "runtime/x86/redirected_access.h"

#include <Zydis/Decoder.h>

#include <algorithm>
#include <cstring>

namespace moka {

bool RedirectedAccess::copyFrom(const uint8_t* pc) {
  ZydisDecoder decoder;
  ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
  ZydisDecodedInstruction decoded;
  ZyanStatus status = ZydisDecoderDecodeInstruction(&decoder, nullptr, pc, ZYDIS_MAX_INSTRUCTION_LENGTH, &decoded);
  if (!ZYAN_SUCCESS(status) || (decoded.attributes & ZYDIS_ATTRIB_HAS_MODRM) == 0) return false;

  // The address is a ModRM byte, perhaps a SIB byte, and a displacement. Only an immediate operand may follow it.
  const uint8_t* modRm = pc + decoded.raw.modrm.offset;
  bool hasSib = (decoded.attributes & ZYDIS_ATTRIB_HAS_SIB) != 0;
  const uint8_t* immediate = modRm + (hasSib ? 2 : 1) + decoded.raw.disp.size / 8;
  const uint8_t* successor = pc + decoded.length;

  constexpr uint8_t kRegisterField = 0x38;
  constexpr uint8_t kRipRelative = 5;
  constexpr uint8_t kJumpThroughNextWord[] = {0xff, 0x25, 0, 0, 0, 0};
  uint8_t* out = std::copy(pc, modRm, code);
  *out++ = (*modRm & kRegisterField) | kRipRelative;
  uint8_t* end = std::copy(immediate, successor, out + sizeof(int32_t));
  auto distance = static_cast<int32_t>(operand - end);
  std::memcpy(out, &distance, sizeof distance);
  std::memcpy(std::ranges::copy(kJumpThroughNextWord, end).out, &successor, sizeof successor);
  std::ranges::fill(operand, 0);
  return true;
}

}  // namespace moka
