// Converts the tables in LLVM's object file to the runtime's: sites, scopes, roots, landing pads and null checks.
#pragma once

#include <span>
#include <string_view>

#include "jit/llvm/translator.h"

namespace moka::jit::top_tier {

// The image has its code already. `sites` gives the nodes of each statepoint id. Returns why it failed, or else
// nothing.
std::string buildImage(std::string_view objectFile, std::span<const SiteNodes> sites, CodeImage& image);

}  // namespace moka::jit::top_tier
