// -XX:+PrintEscapeAnalysis: a line for each allocation site, with its fate and the reason. A trace gets the same.
#pragma once

#include <string>
#include <vector>

#include "jit/ir/graph.h"

namespace moka::jit::escape {

struct Family;

// Does nothing unless the graph is to be explained.
class Report {
 public:
  explicit Report(Graph& graph);

  bool isWanted() const { return isWanted_; }

  // Within a round, the copies of a family stand for all its removed allocations.
  void noteRemoved(const Family* family, const Node* allocation);
  void noteCopy(const Family* family, const Node* copy);
  void endRound();

  void noteLeft(const Node* allocation, bool isOnStack, std::string reason);

  void noteRuntimeAllocations();

  // How a reference escapes through this input, or why the input needs it to have an address.
  std::string describeUse(const Node& user, size_t input) const;

  void print() const;

 private:
  struct Entry {
    const Node* allocation;
    const Family* family = nullptr;
    bool isCopy = false;
    bool isRemoved = false;
    bool isOnStack = false;
    std::string reason;
    std::vector<size_t> copies;
  };

  Entry& entryOf(const Node* allocation);
  const Entry* findSurvivor(const Entry& entry) const;
  std::string placeOf(const FrameState& state) const;

  Graph& graph_;
  bool isWanted_;
  std::vector<Entry> entries_;
  std::vector<std::pair<const Family*, size_t>> newCopies_;
};

}  // namespace moka::jit::escape
