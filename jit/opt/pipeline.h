// The order of the passes, and what is done around each: printing, verifying and timing.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "jit/ir/graph.h"
#include "runtime/base/result.h"

namespace moka::jit {

struct Pass {
  enum class Stage : uint8_t { High, Lowered, Any };

  std::string_view name;
  void (*run)(Graph&);
  Stage stage;
  std::string_view help;
};

using PassList = std::vector<const Pass*>;

std::span<const Pass> allPasses();

// Reads a comma-separated list of pass names, and checks their order. The name `default` stands for the passes that the
// level normally runs before `lower`. A problem's message is the rest of a sentence whose subject is the list.
Checked<PassList> readPassList(std::string_view names, int level);

// Builds the pipeline of each level from -XX:Passes and -XX:DisablePasses, and checks the names in -XX:PrintIR.
Checked<> configurePipelines();

// Runs the passes of the graph's level, after which a back end can take it. `isWatched` says that -XX:PrintFilter
// matches the method.
void optimize(Graph& graph, bool isWatched);

// Prints the total time of each pass, for -XX:+CITime.
void printPassTimes();

}  // namespace moka::jit
