// The registers that a runtime stub saves when compiled code calls it.
#pragma once

#include <cstdint>

namespace moka {

struct FrameLink;

struct SavedRegisters {
  uint64_t floats[16][4];  // ymm0 to ymm15.
  uint64_t general[16];    // By the numbers of calling_convention.h.

  // Finds the saved registers, which lie just below the stub's frame link.
  static SavedRegisters& at(FrameLink* link) { return reinterpret_cast<SavedRegisters*>(link)[-1]; }
};

}  // namespace moka
