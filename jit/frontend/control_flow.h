// Follows a method's branches: it keeps the paths that wait for each block of bytecode, and joins them with phis.
//
// A block is normally parsed once, after all its forward edges have arrived. In an irreducible loop an edge may come
// late; the block is then parsed again, up to the next loop header.
#pragma once

#include <vector>

#include "jit/frontend/abstract_frame.h"
#include "jit/frontend/block_map.h"
#include "jit/frontend/parse_context.h"

namespace moka::jit {

class ControlFlow {
 public:
  ControlFlow(ParseContext& context, Method& method, AbstractFrame& frame, int entryBci);

  BlockMap blocks;

  // Makes the builder and the frame stand at the start of the first block that has waiting paths. False if none has.
  bool enterNextBlock();
  // The block being parsed.
  BytecodeBlock& block() const { return *block_; }
  // The block that a branch or an exception leads to from there.
  BytecodeBlock& targetAt(int bci) { return blocks.target(*block_, bci); }

  // Ends the present path at the start of a block.
  void goTo(BytecodeBlock& target);

  // Whether escape analysis could use a Checkpoint here: on a side of a branch, to allocate only on that side.
  bool wantsCheckpoint() const;
  void addCheckpoint(FrameState* state);

  // Corrects the frequency of the present path, which leaves a loop `exitsPerCall` times in a call of the method.
  void noteLoopExit(const BytecodeBlock& target, double exitsPerCall);

 private:
  struct Edge {
    Block* block;
    Slots slots;
  };
  struct BlockEntry {
    std::vector<Edge> edges;  // Those that wait for the block to be parsed.
    Block* header = nullptr;  // Once a loop header is parsed, with the values that it began with.
    Slots headerSlots;
  };

  void mergeEdges(std::vector<Edge>& edges);
  void openLoop(BytecodeBlock& block, BlockEntry& entry);
  void closeLoop(BlockEntry& entry);

  ParseContext& context_;
  Graph& graph_;
  Builder& b_;
  Method& method_;
  AbstractFrame& frame_;
  std::vector<BlockEntry> entries_;  // By block order.
  size_t nextBlock_ = 0;             // No earlier block has waiting edges.
  BytecodeBlock* block_ = nullptr;
  double entryFrequency_;
};

}  // namespace moka::jit
