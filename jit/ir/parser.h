// Reads the text form that printer.h describes, as far as passes need it: without object constants or methods.
#pragma once

#include <string>
#include <string_view>

#include "jit/ir/graph.h"

namespace moka::jit {

// Fills an empty graph and orders its blocks. Returns what is wrong with the text, or an empty string.
std::string parseText(Graph& graph, std::string_view text, Class* (*classNamed)(std::string_view));

}  // namespace moka::jit
