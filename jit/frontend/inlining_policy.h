// Decides which calls are inlined. Calls are decided in the order in which they are parsed. The larger the graph
// already is, the hotter a call must be, which leaves room for a hot call that comes late.
#pragma once

#include "jit/frontend/method_parser.h"

namespace moka::jit {

// Decides the call that the parser is at. Returns nullptr to inline the target, or else the reason that
// -XX:+PrintInlining shows.
const char* reasonNotToInline(const MethodParser& parser, Method& target, const Arguments& arguments);

}  // namespace moka::jit
