// How compiled Java code is called.
//
// r15 is the Thread, r14 the card table's base, and r12 the callee's Method. Arguments are placed as in C. rsp is
// 16-aligned at the call. The result is in rax or xmm0, narrowed by the callee. Only rbp, r14 and r15 are preserved.
#pragma once

#include <cstdint>
#include <vector>

#include "runtime/base/basic_type.h"

namespace moka {

struct Method;

// Registers are numbered as the processor encodes them: rax 0, rcx 1, rdx 2, rbx 3, ... r15 15. xmm0 is 16.
inline constexpr int kFirstFloatRegister = 16;
inline constexpr int kIntegerArgumentRegisters[] = {7, 6, 2, 1, 8, 9};
inline constexpr int kFloatArgumentCount = 8;

// The limit on a compiled frame's size. A frame is allocated before the stack check, so it must fit in the reserve
// below the stack limit.
inline constexpr int kMaxCompiledFrameSize = 32 * 1024;

struct ArgumentLocation {
  BasicType type;  // As on the operand stack.
  bool onStack;
  int index;  // The register, or the 8-byte slot above the caller's rsp.
};

// Returns where each of the method's arguments is passed, starting with the receiver.
std::vector<ArgumentLocation> argumentLocations(const Method& method);

}  // namespace moka
