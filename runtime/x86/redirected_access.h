// Lets compiled code continue after a bus error in an access to a mapped file, until its next poll throws
// InternalError.
//
// Simply skipping the instruction could leave its result register outside the range that the compiler has proved for
// it. So a copy of the instruction is run instead, whose memory operand points at zeroes.
#pragma once

#include <cstdint>

namespace moka {

struct alignas(64) RedirectedAccess {
  uint8_t code[64];
  uint8_t operand[64];

  // Copies the instruction at `pc` into `code`, redirected to `operand` and followed by a jump to the next instruction.
  // Returns false if it has no explicit memory operand, as with a string move.
  bool copyFrom(const uint8_t* pc);
};

}  // namespace moka
