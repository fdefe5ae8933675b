// Runs passes on IR text, without a VM.
#pragma once

#include "jit/ir/parser.h"
#include "jit/ir/printer.h"
#include "jit/ir/verifier.h"
#include "tests/unit/catch.h"

namespace moka::jit {

// A class is one letter, and has no subtype. A is an int array. The field with alias 16 is final. The method at
// address 1 borrows its arguments, and every other keeps them.
struct TextClasses final : ClassOracle {
  bool speculationsFail = false;

  static Class* named(std::string_view name) { return reinterpret_cast<Class*>(static_cast<uintptr_t>(name[0])); }

  bool isSubtype(Class* sub, Class* super) override { return sub == super; }
  bool involvesInterface(Class*) override { return false; }
  bool isFinal(Class*) override { return false; }
  Class* commonSuperclass(Class*, Class*) override { return nullptr; }
  Class* elementClass(Class*) override { return nullptr; }
  int64_t plainSizeOf(Class* klass, int32_t length) override {
    return klass == named("A") ? 16 + int64_t{4} * length : 16;
  }
  bool hasField(Class*, Alias) override { return true; }
  bool isFinalField(Alias field) override { return field == kAliasFirstField; }
  ArgumentUse useOfArgument(Method* callee, size_t, Class*) override {
    return reinterpret_cast<uintptr_t>(callee) == 1 ? ArgumentUse::Borrowed : ArgumentUse::Kept;
  }
  Node* foldLoad(Graph&, const Node&) override { return nullptr; }
  bool hasFailed(const Trap&) override { return speculationsFail; }
  std::string nameOf(Class* klass) override { return {static_cast<char>(reinterpret_cast<uintptr_t>(klass))}; }
  std::string nameOf(Method*) override { return "m"; }
  std::string nameOfField(Alias) override { return "f"; }
  int lineOf(Method*, int) override { return -1; }
};

using Passes = std::initializer_list<void (*)(Graph&)>;

inline std::string after(Passes passes, std::string_view text, bool speculationsFail = false) {
  TextClasses classes;
  classes.speculationsFail = speculationsFail;
  Graph graph(classes);
  REQUIRE(parseText(graph, text, TextClasses::named) == "");
  REQUIRE(verify(graph) == "");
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
