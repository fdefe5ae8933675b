// Records a graph's text after each pass, for the report. A pass changes few nodes, so a node is printed again only
// when it has changed, and the listings share their lines.
#pragma once

#include <string>
#include <unordered_map>
#include <vector>

#include "jit/ir/trace.h"

namespace moka::jit::workbench {

class PassHistory {
 public:
  struct Line {
    std::string text;
    PositionId position;
    int32_t
        node;  // Its id. The line that opens a block has a negative number, which the block keeps through all passes.
  };
  struct Listing {
    std::string_view pass;
    std::vector<uint32_t> lines;  // Indices into PassHistory::lines. Empty if the pass changed nothing.
  };

  std::vector<Line> lines;
  std::vector<Listing> listings;

  // Records the graph as it is after this pass.
  void add(const Graph& graph, std::string_view pass);
  // Ends the recording: frees what only add() needs, and returns roughly how many bytes the history still takes.
  size_t close();

 private:
  struct Printed {
    size_t fingerprint = 0;
    uint32_t line = UINT32_MAX;
  };

  uint32_t lineFor(const Graph& graph, const Node& node);
  uint32_t headingFor(const Block& block);

  std::vector<Printed> printed_;                         // By node id.
  std::unordered_map<const Block*, uint32_t> headings_;  // The latest line of each.
  std::vector<uint32_t> previous_;
};

}  // namespace moka::jit::workbench
