// Links the Site of the present bytecode: during the compilation if that runs no Java, and otherwise when the code
// runs.
#pragma once

#include "jit/frontend/method_parser.h"
#include "runtime/link/site.h"

namespace moka::jit {

// The site if it can be linked now, with its class initialised from here on. Otherwise nullptr.
Site* linkedSite(MethodParser& parser);
// Links the site when the code runs, and yields the Site*; or traps, where that is not expected to happen.
Node* linkLate(MethodParser& parser);
// Yields the Class* that the site names, which is a constant if it is linked.
Node* siteClass(MethodParser& parser);

}  // namespace moka::jit
