// Explains what escape analysis did with each allocation site, and why. -XX:+PrintEscapeAnalysis prints that, and the
// graph's Trace receives it for the event log.
#pragma once

#include <string>
#include <vector>

#include "jit/ir/graph.h"

namespace moka::jit::escape {

struct Family;

// Gathers the fates during the pass. It does nothing unless the flag or a trace asks for them.
class Report {
 public:
  explicit Report(Graph& graph);

  bool isWanted() const { return isWanted_; }

  // Scalar replacement notes each allocation that it removes, and each copy that it adds where an object escapes.
  // endRound() then links every removed allocation to the copies of its family.
  void noteRemoved(const Family* family, const Node* allocation);
  void noteCopy(const Family* family, const Node* copy);
  void endRound();

  // Notes an allocation that remains after the last round.
  void noteLeft(const Node* allocation, bool isOnStack, std::string reason);

  // Notes the objects that a call into the VM allocates: those with a finalizer, and arrays of several dimensions.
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
