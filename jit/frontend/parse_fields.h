// getfield, putfield, getstatic and putstatic.
#pragma once

#include "jit/frontend/method_parser.h"

namespace moka::jit {

void parseField(MethodParser& parser, const Instruction& instruction);

}  // namespace moka::jit
