// The order of the passes, and what is done around each: printing, verifying and timing.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "jit/ir/graph.h"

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

// Reads comma-separated names, among which `default` stands for the passes that the level runs before `lower`. Returns
// what is wrong with a name or with the order, or nothing.
std::string readPassList(std::string_view names, int level, PassList& passes);

// Applies -XX:Passes and -XX:DisablePasses, and checks -XX:PrintIR. Returns what is wrong with them, or nothing.
std::string configurePipelines();

// Takes the frontend's graph to the form that a back end reads. `isWatched` says that -XX:PrintIR applies to it.
void optimize(Graph& graph, bool isWatched);

void printPassTimes();

}  // namespace moka::jit
