// The template interpreter.
#pragma once

namespace moka::interp {

// Generates the interpreter and the runtime's stubs. Needs the code cache and the heap's geometry.
void initialize();

}  // namespace moka::interp
