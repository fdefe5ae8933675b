// The order of the passes, and what is done around each: printing, verifying and timing.
#pragma once

#include <cstdio>
#include <span>
#include <string_view>

#include "jit/ir/graph.h"

namespace moka::jit {

struct Pass {
  std::string_view name;
  void (*run)(Graph&);
  uint8_t lowestLevel;
  uint8_t highestLevel = 4;
  bool isRequired = false;
};

// Passes that run more than once are listed each time.
std::span<const Pass> pipeline();

// Whether a comma-separated list holds the name.
bool listsName(std::string_view list, std::string_view name);

// Takes the frontend's graph to the form that a back end reads. `isWatched` says that -XX:PrintIR applies to it.
void optimize(Graph& graph, bool isWatched);

void printPassTimes();

}  // namespace moka::jit
