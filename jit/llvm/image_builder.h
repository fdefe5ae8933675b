// Converts the tables in LLVM's object file to the runtime's: sites, scopes, roots, landing pads and null checks.
#pragma once

#include <span>
#include <string_view>

#include "jit/ir/back_end.h"

namespace moka::jit::top_tier {

// The image has its code already. `sites` gives the node of each statepoint id. Returns why it failed, or else nothing.
std::string buildImage(std::string_view objectFile, std::span<const Node* const> sites, CodeImage& image);

}  // namespace moka::jit::top_tier
