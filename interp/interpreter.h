// The interpreter. At start-up it generates a piece of machine code, called a template, for each opcode. The templates
// are in x86/, and call the functions of runtime.h for anything complex.
#pragma once

namespace moka::interp {

// Generates the interpreter and the runtime's stubs. Needs the code cache and the heap's geometry.
void initialize();

}  // namespace moka::interp
