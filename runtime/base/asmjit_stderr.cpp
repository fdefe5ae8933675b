// Defines the stream on which asmjit reports a failed assertion. cmake/Asmjit.cmake makes the library refer to this
// variable in place of stderr, and says why.
#include <cstdio>

extern "C" {
FILE* mokaAsmjitStderr = stderr;
}
