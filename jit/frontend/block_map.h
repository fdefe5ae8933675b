// A method's basic blocks in the order in which the parser takes them, with its loop headers.
//
// A bytecode may be in several blocks, for two reasons.
//
// A subroutine is copied for each chain of jsr instructions that leads to it. It leaves the chain as soon as its ret
// can no longer be reached, or else all the code after it would be copied too.
//
// On-stack replacement (OSR) enters a loop that may lie inside others. The rest of the current turn of each enclosing
// loop is copied, so that every loop still has a single entry.
#pragma once

#include <deque>
#include <vector>

#include "jit/frontend/subroutine_extents.h"
#include "runtime/bytecode/bytecodes.h"
#include "runtime/object/method.h"

namespace moka::jit {

struct BytecodeBlock {
  int start;
  int end;
  int subroutine;  // Which chain of jsr instructions; 0 outside all subroutines.
  int lowestBci;   // Tells OSR copies apart: the lowest bci reached since the entry. 0 without OSR.
  int order = -1;  // In reverse postorder.
  int loopDepth = 0;
  bool isLoopHeader = false;
  std::vector<bool> changesLocal;          // Of a loop header: whether a local may differ when control comes back.
  std::vector<BytecodeBlock*> successors;  // Includes exception handlers.
  std::vector<BytecodeBlock*> predecessors;
  // The next block in the list of those that start at the same bci.
  BytecodeBlock* otherCopy = nullptr;
};

class BlockMap {
 public:
  static constexpr size_t kMaxBlocks = 100'000;

  // `entryBci` is 0, or the header of the loop to enter.
  BlockMap(Method& method, int entryBci);

  // False if subroutines would need too many copies.
  bool isComplete() const { return blocks_.size() <= kMaxBlocks; }
  size_t size() const { return order_.size(); }
  BytecodeBlock& at(size_t order) const { return *order_[order]; }

  // Where a branch, a fall-through or an exception in `from` leads.
  BytecodeBlock& target(const BytecodeBlock& from, int bci);
  // The first block of the subroutine's copy for this jsr.
  BytecodeBlock& subroutineCalled(const BytecodeBlock& from, const Instruction& jsr);
  // The block to which the ret that ends `from` returns, or nullptr if that is not known.
  BytecodeBlock* afterSubroutine(const BytecodeBlock& from, const Instruction& ret);

  // The type of the first read of a local from the entry on, or Void if it is never read.
  BasicType typeOfFirstRead(int local) const;

 private:
  struct Subroutine {
    int entry;
    int returnBci;
    int caller;
  };

  void findLeaders(int entryBci);
  BytecodeBlock& find(int bci, int subroutine, int lowestBci);
  void findSuccessors(BytecodeBlock& block);
  void sort(BytecodeBlock& entry);
  // Finds the loop's blocks and the locals that they store to. Returns false if the loop can be entered other than at
  // its header.
  bool findChangedLocals(BytecodeBlock& header);

  Method& method_;
  std::vector<bool> isLeader_;
  std::vector<BytecodeBlock*> firstCopy_;  // By bci.
  std::vector<Subroutine> subroutines_;    // From chain 1 on.
  std::vector<int> osrStages_;             // The values of lowestBci that have copies.
  SubroutineExtents extents_;
  std::deque<BytecodeBlock> blocks_;
  std::vector<BytecodeBlock*> order_;
};

}  // namespace moka::jit
