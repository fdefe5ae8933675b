// Runs passes on IR text, as moka-opt does.
#pragma once

#include "jit/ir/parser.h"
#include "jit/ir/printer.h"
#include "jit/ir/verifier.h"
#include "tests/unit/catch.h"

namespace moka::jit {

// What every test's text can take as declared.
inline constexpr const char* kDeclarations = R"(
  class A address=65 size=16 element-size=4
  class P address=80
  field 16 final
  method 1 borrows
)";

using Passes = std::initializer_list<void (*)(Graph&)>;

inline std::string after(Passes passes, std::string_view text, bool speculationsFail = false) {
  TextOracle classes;
  classes.speculationsFail = speculationsFail;
  Graph graph(classes);
  REQUIRE(parseText(graph, std::string(kDeclarations).append(text), classes) == "");
  for (auto pass : passes) {
    pass(graph);
    REQUIRE(verify(graph) == "");
  }
  return toText(graph);
}

inline void expectIR(Passes passes, std::string_view input, std::string_view output, bool speculationsFail = false) {
  CHECK(after(passes, input, speculationsFail) == after({}, output));
}

}  // namespace moka::jit
