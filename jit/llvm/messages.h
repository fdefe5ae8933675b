// The strings that LLVM's C interface hands to its caller.
#pragma once

#include <llvm-c/Core.h>

#include <string>

namespace moka::jit::top_tier {

// Copies the string, and frees the original.
inline std::string takeMessage(char* message) {
  std::string text = message;
  LLVMDisposeMessage(message);
  return text;
}

}  // namespace moka::jit::top_tier
