#include "runtime/x86/redirected_access.h"

#include <Zydis/Decoder.h>

#include <algorithm>
#include <cstring>

namespace moka {
namespace {

// Whether the instruction's addresses come from a vector register. No such address can be made relative to the pc.
bool isGatherOrScatter(const ZydisDecodedInstruction& decoded) {
  ZydisInstructionCategory category = decoded.meta.category;
  return category == ZYDIS_CATEGORY_GATHER || category == ZYDIS_CATEGORY_AVX2GATHER ||
         category == ZYDIS_CATEGORY_SCATTER;
}

// Copies the instruction to `out`, with its memory operand pointing at `operand`. Returns the end of the copy.
uint8_t* copyRedirected(const uint8_t* pc, const ZydisDecodedInstruction& decoded, uint8_t* out,
                        const uint8_t* operand) {
  // The address is a ModRM byte, perhaps a SIB byte, and a displacement. Only an immediate operand may follow it.
  const uint8_t* modRm = pc + decoded.raw.modrm.offset;
  bool hasSib = (decoded.attributes & ZYDIS_ATTRIB_HAS_SIB) != 0;
  const uint8_t* immediate = modRm + (hasSib ? 2 : 1) + decoded.raw.disp.size / 8;

  constexpr uint8_t kRegisterField = 0x38;
  constexpr uint8_t kRipRelative = 5;
  out = std::copy(pc, modRm, out);
  *out++ = (*modRm & kRegisterField) | kRipRelative;
  uint8_t* end = std::copy(immediate, pc + decoded.length, out + sizeof(int32_t));
  auto distance = static_cast<int32_t>(operand - end);
  std::memcpy(out, &distance, sizeof distance);
  return end;
}

}  // namespace

bool RedirectedAccess::copyFrom(const uint8_t* pc) {
  ZydisDecoder decoder;
  ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
  ZydisDecodedInstruction decoded;
  ZyanStatus status = ZydisDecoderDecodeInstruction(&decoder, nullptr, pc, ZYDIS_MAX_INSTRUCTION_LENGTH, &decoded);
  if (!ZYAN_SUCCESS(status) || (decoded.attributes & ZYDIS_ATTRIB_HAS_MODRM) == 0) return false;

  // A gather or a scatter is simply skipped. A gather loads only whole ints and longs, so whatever its register still
  // holds could have come from the file.
  uint8_t* end = isGatherOrScatter(decoded) ? code : copyRedirected(pc, decoded, code, operand);
  constexpr uint8_t kJumpThroughNextWord[] = {0xff, 0x25, 0, 0, 0, 0};
  const uint8_t* successor = pc + decoded.length;
  std::memcpy(std::ranges::copy(kJumpThroughNextWord, end).out, &successor, sizeof successor);
  std::ranges::fill(operand, 0);
  return true;
}

}  // namespace moka
