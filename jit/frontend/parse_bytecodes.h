// The dispatch on opcodes, and the bytecodes that touch only locals and the operand stack.
#pragma once

#include "jit/frontend/method_parser.h"

namespace moka::jit {

void parseInstruction(MethodParser& parser, const Instruction& instruction);

}  // namespace moka::jit
