// All that one compilation took from the VM, and the code that it gave. -XX:SaveReplays writes it, and moka-opt
// --replay compiles it again. It begins where the frontend ends, because only that reads bytecode, profiles and objects
// freely.
#pragma once

#include <string>
#include <vector>

#include "jit/ir/back_end.h"
#include "jit/ir/recorded_oracle.h"

namespace moka::jit::replay {

// Machine code, apart from where it lies.
struct PortableCode {
  std::vector<uint8_t> bytes;  // With zeros for each address.
  // Those addresses in order, with 0 for one that a replay cannot share: the code's own, or a pointer cell's.
  std::vector<uint32_t> targets;

  static PortableCode of(const CodeImage& image);
  bool matches(const CodeImage& image) const;
};

struct Replay {
  std::string method;
  std::vector<std::string> flags;  // Each as it follows "-XX:".
  VmConfig vm;
  std::vector<int64_t> graph;  // See graph_numbers.h.
  RecordedOracle::Answers answers;
  PortableCode code;  // Empty if the compilation failed.
};

// The flags that this process has changed, other than those that make it print or save something.
std::vector<std::string> presentFlags();

std::string textOf(const Replay& replay);
Checked<Replay> parse(std::string_view text);

}  // namespace moka::jit::replay
