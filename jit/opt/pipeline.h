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

// Takes the frontend's graph to the form that a back end reads. `isWatched` says that -XX:PrintIR applies to it.
void optimize(Graph& graph, bool isWatched);

void printPassTimes();

}  // namespace moka::jit
