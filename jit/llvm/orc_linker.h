// Links LLVM's object files into the code cache with ORC.
//
// Invariant: the VM owns the code from then on, and ORC remembers nothing of it.
#pragma once

#include <memory>
#include <string_view>

#include "jit/ir/back_end.h"
#include "runtime/base/result.h"

namespace moka::jit::top_tier {

class Linker {
 public:
  virtual ~Linker() = default;

  // Copies the code into the code cache, and sets the image's start, size, entry and relocations.
  virtual Checked<> link(std::string_view objectFile, CodeImage& image) = 0;
};

std::unique_ptr<Linker> newLinker(const BackEndHost& host);

}  // namespace moka::jit::top_tier
