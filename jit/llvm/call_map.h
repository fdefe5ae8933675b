// Where the calls of a function are. It numbers the instructions, and divides the code into stretches with no frequent
// Java call, within which a value can stay in a register.
#pragma once

#include <llvm/ADT/BitVector.h>
#include <llvm/Analysis/BlockFrequencyInfo.h>
#include <llvm/Analysis/BranchProbabilityInfo.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>

namespace moka::jit::top_tier {

class CallMap {
 public:
  struct Place {
    unsigned number;   // Rises along each path that takes no back edge, and by one within a block.
    unsigned stretch;  // The one in which the instruction reads its operands.
  };

  // The function must have no unreachable block. It may gain instructions later, but no blocks.
  explicit CallMap(llvm::Function& function);

  static bool isSafepoint(const llvm::Value* value);
  // A call of a stub preserves the registers, unlike one of a Java method.
  static bool isJavaCall(const llvm::Value* value);

  unsigned size() const { return places_.size(); }
  Place placeOf(const llvm::Instruction* instruction) const { return places_.at(instruction); }
  unsigned firstNumberOf(const llvm::BasicBlock* block) const { return firstNumbers_.at(block); }
  // The stretch in which the instruction's result appears.
  unsigned stretchAfter(const llvm::Instruction* instruction) const;
  // How often the block runs for each entry to the function.
  double frequencyOf(const llvm::BasicBlock* block) const;

  // The safepoints whose numbers are in the set.
  llvm::SmallVector<llvm::CallBase*> safepointsAmong(llvm::BitVector numbers) const;

  llvm::DominatorTree dominators;
  llvm::LoopInfo loops;

 private:
  bool endsStretch(const llvm::Instruction& instruction) const;
  std::optional<unsigned> inheritedStretch(const llvm::BasicBlock* block) const;

  llvm::BranchProbabilityInfo probabilities_;
  llvm::BlockFrequencyInfo frequencies_;
  llvm::SmallPtrSet<const llvm::Loop*, 8> loopsWithCalls_;
  llvm::DenseMap<const llvm::Instruction*, Place> places_;
  llvm::DenseMap<const llvm::BasicBlock*, unsigned> firstNumbers_;
  llvm::DenseMap<unsigned, llvm::CallBase*> safepoints_;
  llvm::BitVector isSafepoint_;
};

}  // namespace moka::jit::top_tier
