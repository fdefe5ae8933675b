// Lets compiled code go on after an access that the kernel refused, until its next poll throws.
//
// Skipping the instruction would leave a register outside the range that the compiler proved for it. So the instruction
// runs again from a copy, whose memory operand points at zeroes.
#pragma once

#include <cstdint>

namespace moka {

struct alignas(64) RedirectedAccess {
  uint8_t code[64];
  uint8_t operand[64];

  // Makes `code` the instruction at `pc`, followed by a jump to its successor. False if the instruction has no explicit
  // memory operand, as a string move has not.
  bool copyFrom(const uint8_t* pc);
};

}  // namespace moka
