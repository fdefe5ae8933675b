// The invoke bytecodes. A call's target comes from its site, the receiver's type, the class hierarchy, the profile or a
// constant method handle. The call then becomes an intrinsic, an inlined body or a Call node.
#pragma once

#include "jit/frontend/method_parser.h"

namespace moka::jit {

void parseInvoke(MethodParser& parser, const Instruction& instruction);
// Builds the present invoke as a real call of `callee`, which is a Method*. Returns its result, or nullptr if it has
// none.
Node* callMethod(MethodParser& parser, Node* callee, const Arguments& arguments);

}  // namespace moka::jit
