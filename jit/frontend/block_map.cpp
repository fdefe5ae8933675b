#include "jit/frontend/block_map.h"

#include <algorithm>

#include "jit/frontend/bytecode_walks.h"
#include "jit/ir/limits.h"
#include "runtime/bytecode/slot_liveness.h"

namespace moka::jit {
namespace {

// How many enclosing loops are copied after an OSR entry. Each copy may be as large as the method. Loops further out
// become irreducible.
constexpr size_t kMaxOsrStages = 4;

}  // namespace

BlockMap::BlockMap(Method& method, int entryBci)
    : method_(method),
      isLeader_(method.codeLength + 1),
      firstCopy_(method.codeLength),
      osrStages_{entryBci},
      extents_(method) {
  findLeaders(entryBci);
  BytecodeBlock& entry = find(entryBci, 0, entryBci);
  for (size_t i = 0; i < blocks_.size() && isComplete(); i++) findSuccessors(blocks_[i]);
  if (!isComplete()) return;
  sort(entry);
  bool isReducible = true;
  for (BytecodeBlock* block : order_) {
    if (!block->isLoopHeader) continue;
    isReducible &= findChangedLocals(*block);
    // Outer headers come first, so the depth is complete here. It is not checked for irreducible cycles, such as those
    // of a state machine, which overlap without being nested.
    if (isReducible) limits::checkLoopDepth(block->loopDepth);
  }
  if (isReducible) return;
  // With an irreducible loop, the parser may reach any header again from anywhere. So every local needs a phi at every
  // header.
  for (BytecodeBlock* block : order_) block->changesLocal.assign(block->changesLocal.size(), true);
}

void BlockMap::findLeaders(int entryBci) {
  isLeader_[entryBci] = isLeader_[method_.codeLength] = true;
  forEachInstruction(method_, 0, method_.codeLength, [&](const Instruction& instruction) {
    if (!instruction.info().has(BytecodeInfo::kBranch | BytecodeInfo::kNoFallThrough)) return;
    isLeader_[instruction.nextBci()] = true;
    forEachTarget(instruction, [&](int bci) { isLeader_[bci] = true; });
  });
  for (int i = 0; i < method_.handlerCount; i++) {
    ExceptionHandler handler = method_.handler(i);
    isLeader_[handler.start] = isLeader_[handler.end] = isLeader_[handler.target] = true;
  }
}

BytecodeBlock& BlockMap::find(int bci, int subroutine, int lowestBci) {
  for (BytecodeBlock* copy = firstCopy_[bci]; copy != nullptr; copy = copy->otherCopy) {
    if (copy->subroutine == subroutine && copy->lowestBci == lowestBci) return *copy;
  }
  BytecodeBlock& block = blocks_.emplace_back();
  block.start = bci;
  for (block.end = bci + 1; !isLeader_[block.end];) block.end++;
  block.subroutine = subroutine;
  block.lowestBci = lowestBci;
  block.otherCopy = firstCopy_[bci];
  firstCopy_[bci] = &block;
  return block;
}

BytecodeBlock& BlockMap::target(const BytecodeBlock& from, int bci) {
  int lowestBci = std::min(from.lowestBci, bci);
  if (lowestBci != from.lowestBci && std::ranges::find(osrStages_, lowestBci) == osrStages_.end()) {
    if (osrStages_.size() < kMaxOsrStages) {
      osrStages_.push_back(lowestBci);
    } else {
      lowestBci = 0;
    }
  }
  int chain = from.subroutine;
  while (chain != 0 && !extents_.canReturn(subroutines_[chain - 1].entry, bci)) chain = subroutines_[chain - 1].caller;
  return find(bci, chain, lowestBci);
}

BytecodeBlock& BlockMap::subroutineCalled(const BytecodeBlock& from, const Instruction& jsr) {
  Subroutine called{jsr.branchTarget(), jsr.nextBci(), from.subroutine};
  // A subroutine that seems to call itself was left without a ret.
  for (int chain = from.subroutine; chain != 0; chain = subroutines_[chain - 1].caller) {
    if (subroutines_[chain - 1].entry == called.entry) called.caller = subroutines_[chain - 1].caller;
  }
  auto known = std::ranges::find_if(subroutines_, [&](const Subroutine& other) {
    return other.returnBci == called.returnBci && other.caller == called.caller;
  });
  int chain = static_cast<int>(known - subroutines_.begin()) + 1;
  if (known == subroutines_.end()) subroutines_.push_back(called);
  return find(called.entry, chain, from.lowestBci);
}

// A ret may leave several subroutines at once. The code after an inner one's jsr is then not verified for its stack.
BytecodeBlock* BlockMap::afterSubroutine(const BytecodeBlock& from, const Instruction& ret) {
  for (int chain = from.subroutine; chain != 0; chain = subroutines_[chain - 1].caller) {
    Subroutine left = subroutines_[chain - 1];
    if (method_.liveness().mayHoldReturnAddress(ret.bci(), ret.localIndex(), left.returnBci))
      return &find(left.returnBci, left.caller, from.lowestBci);
  }
  return nullptr;
}

void BlockMap::findSuccessors(BytecodeBlock& block) {
  if (method_.handlerCount != 0 || !subroutines_.empty()) limits::checkTime();
  auto addSuccessor = [&](BytecodeBlock& successor) {
    if (!successor.predecessors.empty() && successor.predecessors.back() == &block) return;
    block.successors.push_back(&successor);
    successor.predecessors.push_back(&block);
  };
  bool canThrow = false;
  int lastBci = block.start;
  forEachInstruction(method_, block.start, block.end, [&](const Instruction& instruction) {
    // A monitorexit does not count as throwing, as its failure is left to the interpreter. javac's unlocking handler
    // covers itself, and would otherwise be a loop.
    canThrow |= instruction.info().has(BytecodeInfo::kCanThrow) && instruction.opcode() != Bytecode::monitorexit;
    lastBci = instruction.bci();
  });
  for (int i = 0; canThrow && i < method_.handlerCount; i++) {
    ExceptionHandler handler = method_.handler(i);
    if (handler.start <= block.start && block.start < handler.end) addSuccessor(target(block, handler.target));
  }
  Instruction last(method_.code(), lastBci);
  if (callsSubroutine(last)) return addSuccessor(subroutineCalled(block, last));
  if (last.opcode() == Bytecode::ret) {
    if (BytecodeBlock* after = afterSubroutine(block, last)) addSuccessor(*after);
    return;
  }
  forEachTarget(last, [&](int bci) { addSuccessor(target(block, bci)); });
  if (!last.info().has(BytecodeInfo::kNoFallThrough)) addSuccessor(target(block, block.end));
}

void BlockMap::sort(BytecodeBlock& entry) {
  constexpr int kOnStack = -2;
  std::vector<std::pair<BytecodeBlock*, size_t>> stack{{&entry, 0}};
  entry.order = kOnStack;
  int next = static_cast<int>(blocks_.size());
  order_.resize(blocks_.size());
  while (!stack.empty()) {
    auto& [block, visited] = stack.back();
    if (visited == block->successors.size()) {
      block->order = --next;
      order_[next] = block;
      stack.pop_back();
      continue;
    }
    BytecodeBlock* successor = block->successors[visited++];
    if (successor->order == kOnStack) {
      successor->isLoopHeader = true;
    } else if (successor->order < 0) {
      successor->order = kOnStack;
      stack.emplace_back(successor, 0);
    }
  }
}

bool BlockMap::findChangedLocals(BytecodeBlock& header) {
  header.changesLocal.assign(method_.maxLocals + 1, false);
  std::vector<bool> isInLoop(order_.size());
  isInLoop[header.order] = true;
  header.loopDepth++;
  limits::checkTime();
  std::vector<BytecodeBlock*> work{&header};
  while (!work.empty()) {
    BytecodeBlock* block = work.back();
    work.pop_back();
    forEachInstruction(method_, block->start, block->end, [&](const Instruction& instruction) {
      if (!instruction.info().has(BytecodeInfo::kStoresLocal)) return;
      header.changesLocal[instruction.localIndex()] = true;
      if (isWide(instruction.localType())) header.changesLocal[instruction.localIndex() + 1] = true;
    });
    for (BytecodeBlock* predecessor : block->predecessors) {
      if (predecessor->order < header.order) {
        if (block != &header) return false;
      } else if (!isInLoop[predecessor->order]) {
        isInLoop[predecessor->order] = true;
        predecessor->loopDepth++;
        work.push_back(predecessor);
      }
    }
  }
  return true;
}

BasicType BlockMap::typeOfFirstRead(int local) const {
  std::vector<bool> seen(order_.size());
  std::vector<BytecodeBlock*> work{order_[0]};
  while (!work.empty()) {
    BytecodeBlock* block = work.back();
    work.pop_back();
    BasicType type = BasicType::Void;
    bool isOverwritten = false;
    bool throwsBefore = false;
    forEachInstruction(method_, block->start, block->end, [&](const Instruction& instruction) {
      if (isOverwritten || type != BasicType::Void) return;
      throwsBefore |= instruction.info().has(BytecodeInfo::kCanThrow);
      if (!instruction.info().has(BytecodeInfo::kLoadsLocal | BytecodeInfo::kStoresLocal)) return;
      if (instruction.localIndex() != local) return;
      isOverwritten = !instruction.info().has(BytecodeInfo::kLoadsLocal);
      if (!isOverwritten) type = instruction.localType();
    });
    if (type != BasicType::Void) return type;
    for (BytecodeBlock* successor : block->successors) {
      bool isHandler = false;
      for (int i = 0; i < method_.handlerCount; i++) isHandler |= method_.handler(i).target == successor->start;
      if (seen[successor->order] || (isOverwritten && !(isHandler && throwsBefore))) continue;
      seen[successor->order] = true;
      work.push_back(successor);
    }
  }
  return BasicType::Void;
}

}  // namespace moka::jit
