// Places LLVM's object file in the code cache, and turns its side tables into the runtime's.
#pragma once

#include <span>
#include <string_view>

#include "jit/ir/back_end.h"

namespace moka::jit::top_tier {

// `sites` is the node of each statepoint id. Returns why it failed, or an empty string.
std::string buildImage(std::string_view objectFile, std::span<const Node* const> sites, const BackEndHost& host,
                       CodeImage& image);

}  // namespace moka::jit::top_tier
