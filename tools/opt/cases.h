// A file for moka-opt is a series of cases. Each is a graph, with the comments and declarations before it:
//
//   ; What the case shows.
//   ; passes: hoist,dead-code
//   ; level: 4                      3 without this line
//   ; speculations: failed          as after a trap; without this line none has
//   ; locks: biased                 as with -XX:+UseBiasedLocking
//   b0:
//     ...
//   ; expect                        followed by the resulting graph; or `; expect no change`
#pragma once

#include <istream>
#include <optional>
#include <string>
#include <vector>

#include "jit/ir/tiers.h"

namespace moka::jit {

// A part of the file, and where it begins.
struct Lines {
  std::string text;
  int firstLine = 1;
  bool hasBlock = false;
};

struct Case {
  std::string passes;
  std::string level = std::to_string(kOptimizingLevel);
  bool speculationsFail = false;
  bool biasesLocks = false;
  Lines input;  // Without a block, this is not a case but the comments at the end of the file.
  std::optional<Lines> expected;
  bool expectsNoChange = false;
};

std::vector<Case> readCases(std::istream& in);

// The text of the case for --update, with `expected` as its expected graph.
std::string textOf(const Case& test, const std::string& expected);

}  // namespace moka::jit
