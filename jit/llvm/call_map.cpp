#include "jit/llvm/call_map.h"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>

namespace moka::jit::top_tier {
namespace {

// A call that a smaller share of its loop's turns or its function's entries reach is rare.
constexpr double kLeastShare = 0.01;

}  // namespace

bool CallMap::isSafepoint(const llvm::Value* value) {
  const auto* call = llvm::dyn_cast<llvm::CallBase>(value);
  return call != nullptr && call->hasDeoptState();
}

bool CallMap::isJavaCall(const llvm::Value* value) {
  return isSafepoint(value) && llvm::cast<llvm::CallBase>(value)->getCallingConv() != llvm::CallingConv::PreserveAll;
}

// A stretch is named after the number of its first instruction.
CallMap::CallMap(llvm::Function& function)
    : dominators(function),
      loops(dominators),
      probabilities_(function, loops, nullptr, &dominators),
      frequencies_(function, probabilities_, loops),
      isSafepoint_(function.getInstructionCount()) {
  for (llvm::Instruction& instruction : llvm::instructions(function)) {
    const llvm::Loop* loop = endsStretch(instruction) ? loops.getLoopFor(instruction.getParent()) : nullptr;
    while (loop != nullptr && loopsWithCalls_.insert(loop).second) loop = loop->getParentLoop();
  }
  for (llvm::BasicBlock* block : llvm::ReversePostOrderTraversal(&function)) {
    firstNumbers_[block] = size();
    unsigned stretch = inheritedStretch(block).value_or(size());
    for (llvm::Instruction& instruction : *block) {
      unsigned number = size();
      places_[&instruction] = {number, stretch};
      if (!isSafepoint(&instruction)) continue;
      isSafepoint_.set(number);
      safepoints_[number] = llvm::cast<llvm::CallBase>(&instruction);
      stretch = stretchAfter(&instruction);
    }
  }
}

bool CallMap::endsStretch(const llvm::Instruction& instruction) const {
  if (!isJavaCall(&instruction)) return false;
  const llvm::Loop* loop = loops.getLoopFor(instruction.getParent());
  return frequencyOf(instruction.getParent()) >= kLeastShare * (loop != nullptr ? frequencyOf(loop->getHeader()) : 1);
}

// A block goes on with the stretch that all ways into it have in common, if there is one.
std::optional<unsigned> CallMap::inheritedStretch(const llvm::BasicBlock* block) const {
  const llvm::Loop* loop = loops.isLoopHeader(block) ? loops.getLoopFor(block) : nullptr;
  if (loopsWithCalls_.contains(loop)) return std::nullopt;
  std::optional<unsigned> common;
  for (const llvm::BasicBlock* from : llvm::predecessors(block)) {
    if (loop != nullptr && loop->contains(from)) continue;
    if (!places_.contains(from->getTerminator())) return std::nullopt;
    unsigned stretch = stretchAfter(from->getTerminator());
    if (common.value_or(stretch) != stretch) return std::nullopt;
    common = stretch;
  }
  return common;
}

unsigned CallMap::stretchAfter(const llvm::Instruction* instruction) const {
  Place place = placeOf(instruction);
  return endsStretch(*instruction) ? place.number + 1 : place.stretch;
}

double CallMap::frequencyOf(const llvm::BasicBlock* block) const {
  return static_cast<double>(frequencies_.getBlockFreq(block).getFrequency()) /
         static_cast<double>(frequencies_.getEntryFreq().getFrequency());
}

llvm::SmallVector<llvm::CallBase*> CallMap::safepointsAmong(llvm::BitVector numbers) const {
  numbers &= isSafepoint_;
  llvm::SmallVector<llvm::CallBase*> found;
  for (unsigned number : numbers.set_bits()) found.push_back(safepoints_.at(number));
  return found;
}

}  // namespace moka::jit::top_tier
