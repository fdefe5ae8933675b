#include "jit/llvm/switch_bits.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/ProfDataUtils.h>

#include <algorithm>
#include <numeric>

namespace moka::jit::top_tier {
namespace {

constexpr int kMaskBits = 64;

void copyWeights(const llvm::SwitchInst& from, llvm::BranchInst& to) {
  llvm::SmallVector<uint32_t> weights;  // The default's comes first.
  if (!llvm::extractBranchWeights(from, weights)) return;
  uint64_t ofCases = std::accumulate(weights.begin() + 1, weights.end(), uint64_t{0});
  auto narrow = [&](uint64_t weight) {
    return static_cast<uint32_t>(ofCases > UINT32_MAX ? weight / kMaskBits : weight);
  };
  llvm::setBranchWeights(to, {narrow(ofCases), narrow(weights[0])}, false);
}

bool rewrite(llvm::SwitchInst& choice) {
  llvm::Value* key = choice.getCondition();
  unsigned keyBits = key->getType()->getIntegerBitWidth();
  if (choice.getNumCases() < 2 || keyBits < 8 || keyBits > 32) return false;
  llvm::BasicBlock* target = choice.case_begin()->getCaseSuccessor();
  int64_t lowest = INT64_MAX;
  for (auto& row : choice.cases()) lowest = std::min(lowest, row.getCaseValue()->getSExtValue());
  uint64_t mask = 0;
  for (auto& row : choice.cases()) {
    int64_t bit = row.getCaseValue()->getSExtValue() - lowest;
    if (row.getCaseSuccessor() != target || bit >= kMaskBits) return false;
    mask |= uint64_t{1} << bit;
  }
  if (target == choice.getDefaultDest()) return false;

  llvm::IRBuilder<> b(&choice);
  llvm::Value* bit = b.CreateSub(b.CreateSExt(key, b.getInt64Ty()), b.getInt64(lowest));
  llvm::Value* isSet = b.CreateTrunc(b.CreateLShr(b.getInt64(mask), b.CreateAnd(bit, kMaskBits - 1)), b.getInt1Ty());
  llvm::Value* matches = b.CreateAnd(b.CreateICmpULT(bit, b.getInt64(kMaskBits)), isSet);
  copyWeights(choice, *b.CreateCondBr(matches, target, choice.getDefaultDest()));
  // A phi in the target has an entry for each case's edge, and only one edge is left.
  for (unsigned edges = choice.getNumCases(); edges > 1; edges--) target->removePredecessor(choice.getParent(), true);
  choice.eraseFromParent();
  return true;
}

}  // namespace

bool testSwitchesAsBits(llvm::Module& module) {
  bool changed = false;
  for (llvm::Function& function : module) {
    for (llvm::BasicBlock& block : function) {
      if (auto* choice = llvm::dyn_cast<llvm::SwitchInst>(block.getTerminator())) changed |= rewrite(*choice);
    }
  }
  return changed;
}

}  // namespace moka::jit::top_tier
