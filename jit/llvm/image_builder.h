// Converts the tables in LLVM's object file to the runtime's: sites, scopes, roots, landing pads and null checks.
#pragma once

#include <span>
#include <string_view>

#include "jit/llvm/translator.h"
#include "runtime/base/result.h"

namespace moka::jit::top_tier {

// The image must already hold the linked code. `sites` gives the IR nodes behind each statepoint id.
Checked<> buildImage(std::string_view objectFile, std::span<const SiteNodes> sites, CodeImage& image);

}  // namespace moka::jit::top_tier
