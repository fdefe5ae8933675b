// Names the functions of the VM and of native libraries.
#pragma once

#include <cstdint>
#include <string>

namespace moka::jit::workbench {

// The function that holds the address, without its parameters and template arguments. If its library lists none, the
// library's name in brackets. Empty if the address is in no library. The first call reads the libraries, which is slow.
std::string nameOfNativeCode(uintptr_t address);

}  // namespace moka::jit::workbench
