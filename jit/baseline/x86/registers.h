// The registers of x86-64, and the sets of them from which the register allocator chooses.
#pragma once

#include <bit>
#include <cstdint>

namespace moka::jit::baseline {

// The hardware's numbers, with the XMM registers after the others.
// clang-format off
enum Register : uint8_t {
  kRax, kRcx, kRdx, kRbx, kRsp, kRbp, kRsi, kRdi, kR8, kR9, kR10, kR11, kR12, kR13, kR14, kR15,
  kXmm0, kXmm15 = kXmm0 + 15, kRegisterCount, kNoRegister = kRegisterCount,
};
// clang-format on

using RegisterSet = uint32_t;
constexpr RegisterSet setOf(Register reg) { return reg == kNoRegister ? 0 : RegisterSet{1} << reg; }
constexpr Register firstOf(RegisterSet set) { return static_cast<Register>(std::countr_zero(set)); }

// r14 holds the write barrier's table and r15 the thread. xmm15 is scratch within one instruction or group of moves.
inline constexpr RegisterSet kGeneralRegisters = 0xffff & ~(setOf(kRsp) | setOf(kRbp) | setOf(kR14) | setOf(kR15));
inline constexpr RegisterSet kFloatRegisters = 0xffff0000 & ~setOf(kXmm15);
inline constexpr RegisterSet kAllRegisters = kGeneralRegisters | kFloatRegisters;

// Calls and fixed operands need these particular registers, so the allocator gives them to other values last.
inline constexpr RegisterSet kContested = setOf(kRax) | setOf(kRcx) | setOf(kRdx) | setOf(kRdi) | setOf(kRsi);

inline constexpr Register kThreadRegister = kR15;

}  // namespace moka::jit::baseline
