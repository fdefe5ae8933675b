// Which calls are inlined. Calls are decided in the order in which they are parsed, so the bar rises as the graph
// grows: that leaves room for a hot call that comes late.
#pragma once

#include "jit/frontend/method_parser.h"

namespace moka::jit {

// For the call at which the parser stands. nullptr if the target is to be inlined; -XX:+PrintInlining shows any other.
const char* reasonNotToInline(const MethodParser& parser, Method& target, const Arguments& arguments);

}  // namespace moka::jit
