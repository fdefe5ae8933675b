// libjvm.so as it lies in memory. Code in the cache names the VM's functions by their offsets in it.
#pragma once

#include <cstdint>
#include <optional>

#include "jit/aot/digest.h"

namespace moka::jit::aot::own_library {

// Differs for any two builds.
Digest buildId();

// Empty if the address is outside the library.
std::optional<uint32_t> offsetOf(const void* address);
const void* at(uint32_t offset);

}  // namespace moka::jit::aot::own_library
