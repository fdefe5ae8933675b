// Conditional branches, switches and ret. Level 2 counts their outcomes, and higher levels leave out those never seen.
#pragma once

#include "jit/frontend/method_parser.h"

namespace moka::jit {

void parseIf(MethodParser& parser, const Instruction& instruction, Cond cond, Node* left, Node* right);
void parseSwitch(MethodParser& parser, const Instruction& instruction);
// Returns from a subroutine. The code traps unless the return address is the one that the block map expects.
void parseRet(MethodParser& parser, const Instruction& instruction);

}  // namespace moka::jit
