// Reads the text form that printer.h describes, with the declarations of text_oracle.h. A word that begins with a
// semicolon starts a comment.
#pragma once

#include <string_view>

#include "jit/ir/graph.h"
#include "jit/ir/text_oracle.h"
#include "runtime/base/result.h"

namespace moka::jit {

// Parses the text into an empty graph that was made with this oracle, then orders its blocks and verifies it. Messages
// count lines from `firstLine`.
Checked<> parseText(Graph& graph, std::string_view text, TextOracle& oracle, int firstLine = 1);

}  // namespace moka::jit
