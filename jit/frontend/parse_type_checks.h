// checkcast and instanceof.
#pragma once

#include "jit/frontend/method_parser.h"

namespace moka::jit {

void parseCheckCast(MethodParser& parser);
void parseInstanceOf(MethodParser& parser);

}  // namespace moka::jit
