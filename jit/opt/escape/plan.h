// Where each object can be virtual, which is decided before the graph is changed.
//
// An object is known by a name: its allocation, or a phi into which it has moved. In each block a name is virtual
// throughout, real throughout, or becomes real at the block's Checkpoint.
//
// Invariant: two live names that are both virtual never stand for one object.
#pragma once

#include <deque>
#include <vector>

#include "jit/ir/loops.h"

namespace moka::jit::escape {

// Names that phis connect. They have one shape, and are all changed or all left alone.
struct Family {
  Node* prototype = nullptr;  // One of its allocations.
  std::vector<Access> fields;
  uint64_t fieldsReadFromExisting = 0;

  size_t indexOf(const Access& field) const;  // fields.size() if it is not there.
};

// What a virtual name may stand for, besides an object that was never allocated.
enum class Alternative : uint8_t { None, Null, Existing };

struct Name {
  enum Status : uint8_t { kLiveIn = 1, kRealAtEntry = 2, kRealAtExit = 4 };

  Node* node = nullptr;
  Family* family = nullptr;
  Alternative alternative = Alternative::None;
  uint64_t changingFields = 0;  // Those that are stored to outside its own block.
  // By block id. In its own block, kRealAtEntry means that it is never virtual.
  std::vector<uint8_t> status;

  bool is(Status which, const Block* block) const { return (status[block->id] & which) != 0; }
  bool materializesIn(const Block* block) const { return is(kRealAtExit, block) && !is(kRealAtEntry, block); }
};

struct Plan {
  std::deque<Family> families;
  std::deque<Name> names;
  std::vector<Name*> byNode;       // By node id. Only names that are virtual somewhere are left in it.
  std::vector<Node*> checkpoints;  // By block id: its first, or nullptr.
  std::vector<Node*> loopEntries;  // By block id: for a preheader, the LoopEntry at which it may speculate.

  Name* find(const Node* node) const { return node->id < byNode.size() ? byNode[node->id] : nullptr; }
};

// False if there is nothing to gain.
bool makePlan(Graph& graph, Plan& plan);

}  // namespace moka::jit::escape
