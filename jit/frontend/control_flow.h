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

  // Moves the builder and the frame to the start of the first block that has waiting paths, and merges those. Returns
  // false if no block has any.
  bool enterNextBlock();
  // The block being parsed.
  BytecodeBlock& block() const { return *block_; }
  // The block that a branch or an exception leads to from there.
  BytecodeBlock& targetAt(int bci) { return blocks.target(*block_, bci); }

  // Ends the present path with a jump to the block. The path waits there until the block is parsed, or closes a loop.
  void goTo(BytecodeBlock& target);

  // Whether to add a Checkpoint here. Escape analysis needs one on each side of a branch, so that it can allocate an
  // object on that side only.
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
    Block* header = nullptr;  // For a loop header that has been parsed: its IR block, and the slots at its start.
    Slots headerSlots;
    int loopCount = 0;  // ParseContext::loopCount, once the header was made.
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
