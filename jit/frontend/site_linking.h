// Links the Site of the present bytecode. That happens during the compilation if it needs no Java code to run, and
// otherwise when the compiled code gets there.
#pragma once

#include "jit/frontend/method_parser.h"
#include "runtime/link/site.h"

namespace moka::jit {

// Returns the site if it can be linked now, or else nullptr. If its class may still need initialising, this builds the
// check for that.
Site* linkedSite(MethodParser& parser);
// Builds a call that links the site at run time and yields the Site*. Optimised code traps instead, unless it has
// trapped here before.
Node* linkLate(MethodParser& parser);
// Yields the Class* that the site names, which is a constant if it is linked.
Node* siteClass(MethodParser& parser);

}  // namespace moka::jit
