// Where asmjit reports a failed assertion: see cmake/Asmjit.cmake.
#include <cstdio>

extern "C" {
FILE* mokaAsmjitStderr = stderr;
}
