// The result of escape analysis: in which blocks each object can be virtual. A virtual object is not allocated, and its
// fields are SSA values; a real one exists in memory. The plan is complete before scalar_replacement.cpp changes the
// graph.
//
// The analysis tracks names. A name is an SSA value that refers to a new object: the allocation itself, or a phi that
// the object flows into. In each block a name is virtual throughout, real throughout, or is allocated at the block's
// Checkpoint.
//
// Invariant: two live names that are both virtual never stand for one object.
#pragma once

#include <deque>
#include <vector>

#include "jit/ir/loops.h"

namespace moka::jit::escape {

// A group of names that phis connect. All have the same class and length, and either all are optimised or none is.
struct Family {
  Node* prototype = nullptr;  // One of its allocations.
  // The fields that the code accesses through any of the names.
  std::vector<Access> fields;
  // Bit i: fields[i] must be loaded from a real object that flows into one of the family's phis.
  uint64_t fieldsReadFromExisting = 0;

  size_t indexOf(const Access& field) const;  // fields.size() if it is not there.
};

// What else a virtual phi may hold on some paths: nothing else, null, or a real object that already exists.
enum class Alternative : uint8_t { None, Null, Existing };

struct Name {
  enum Status : uint8_t { kLiveIn = 1, kRealAtEntry = 2, kRealAtExit = 4 };

  Node* node = nullptr;
  Family* family = nullptr;
  Alternative alternative = Alternative::None;
  uint64_t changingFields = 0;  // Bit i: Family::fields[i] is stored to outside the block that defines the name.
  // The Status bits, by block id. kRealAtEntry in the block that defines the name means that it is never virtual.
  std::vector<uint8_t> status;

  bool is(Status which, const Block* block) const { return (status[block->id] & which) != 0; }
  // Whether the object is allocated in this block, at its Checkpoint.
  bool materializesIn(const Block* block) const { return is(kRealAtExit, block) && !is(kRealAtEntry, block); }
};

struct Plan {
  std::deque<Family> families;
  std::deque<Name> names;
  std::vector<Name*> byNode;       // By node id. Only names that are virtual somewhere are left in it.
  std::vector<Node*> checkpoints;  // By block id: the block's first Checkpoint, or nullptr.
  // By block id: for a loop's preheader, the LoopEntry whose state a guard there can use.
  std::vector<Node*> loopEntries;

  Name* find(const Node* node) const { return node->id < byNode.size() ? byNode[node->id] : nullptr; }
};

// Analyses the graph and fills the plan. Returns false if no allocation is worth removing.
bool makePlan(Graph& graph, Plan& plan);

}  // namespace moka::jit::escape
