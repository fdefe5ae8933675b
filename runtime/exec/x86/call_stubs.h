// Generates the code that runtime/code/stubs.h lists, by which C++ calls Java and Java calls C++.
#pragma once

namespace moka {

void generateStubs();

}  // namespace moka
