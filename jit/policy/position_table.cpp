#include "jit/policy/position_table.h"

namespace moka::jit {
namespace {

// Copies a position and its callers from the trace, unless they have been copied, and returns its index in the table.
int32_t copyPosition(const Trace& trace, PositionId id, std::vector<int32_t>& indices, CodePositions& table) {
  if (id == kNoPosition || indices[id] != CodePositions::kNone) return indices[id];
  const Position& position = trace.positions[id];
  int32_t caller = copyPosition(trace, position.caller, indices, table);
  indices[id] = static_cast<int32_t>(table.positions.size());
  table.positions.push_back({position.method, position.bci, caller});
  return indices[id];
}

}  // namespace

void notePositionsIfWanted(Graph& graph, Trace& spare) {
  if (!CodePositions::areWanted) return;
  if (graph.trace == nullptr) graph.trace = &spare;
  graph.trace->marksCode = true;
}

CodePositions positionsOf(const Graph& graph) {
  CodePositions table;
  if (graph.trace == nullptr) return table;
  std::vector<int32_t> indices(graph.trace->positions.size(), CodePositions::kNone);
  for (CodeMark mark : graph.trace->codeMarks) {
    // An instruction without a position, such as a spill, counts as part of the one before it.
    if (mark.position == kNoPosition) continue;
    table.marks.push_back({mark.offset, copyPosition(*graph.trace, mark.position, indices, table)});
  }
  table.positions.shrink_to_fit();
  table.marks.shrink_to_fit();
  return table;
}

}  // namespace moka::jit
