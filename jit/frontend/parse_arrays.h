// Loads and stores of array elements, with their checks.
#pragma once

#include "jit/frontend/method_parser.h"

namespace moka::jit {

void parseArrayLoad(MethodParser& parser, BasicType element);
void parseArrayStore(MethodParser& parser, BasicType element);

}  // namespace moka::jit
