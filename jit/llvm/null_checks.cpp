#include "jit/llvm/null_checks.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/PatternMatch.h>

namespace moka::jit::top_tier {
namespace {

// If the block ends with a null check of a compressed reference, returns the load of that reference. Otherwise nullptr.
llvm::LoadInst* checkedLoadOf(llvm::BasicBlock& block) {
  auto* branch = llvm::dyn_cast<llvm::BranchInst>(block.getTerminator());
  if (branch == nullptr || !branch->isConditional() || !branch->hasMetadata(llvm::LLVMContext::MD_make_implicit)) {
    return nullptr;
  }
  auto* test = llvm::dyn_cast<llvm::ICmpInst>(branch->getCondition());
  auto* load = test != nullptr ? llvm::dyn_cast<llvm::LoadInst>(test->getOperand(0)) : nullptr;
  return load != nullptr && load->getType()->isIntegerTy(32) ? load : nullptr;
}

// The instructions that decode the compressed reference to an address.
llvm::SmallVector<llvm::Value*> decodingsOf(llvm::LoadInst& load, uint64_t shift) {
  using namespace llvm::PatternMatch;
  llvm::SmallVector<llvm::Value*> decodings;
  for (llvm::User* extension : load.users()) {
    if (!llvm::isa<llvm::ZExtInst>(extension) || !extension->getType()->isIntegerTy(64)) continue;
    if (shift == 0) decodings.push_back(extension);
    for (llvm::User* user : extension->users()) {
      if (shift != 0 && match(user, m_Shl(m_Value(), m_SpecificInt(shift)))) decodings.push_back(user);
    }
  }
  return decodings;
}

// Decodes the reference once, through empty inline assembly that LLVM cannot see through, and makes the null tests and
// the accesses use that.
void testAddressOf(llvm::LoadInst& load, uint64_t shift) {
  llvm::SmallVector<llvm::Value*> decodings = decodingsOf(load, shift);
  if (decodings.empty()) return;

  llvm::IRBuilder<> b(load.getNextNode());
  llvm::Type* wideType = b.getInt64Ty();
  auto* identity = llvm::InlineAsm::get(llvm::FunctionType::get(wideType, {wideType}, false), "", "=r,0", false);
  llvm::CallInst* address = b.CreateCall(identity, b.CreateShl(b.CreateZExt(&load, wideType), shift));
  address->setDoesNotAccessMemory();

  for (llvm::Value* decoding : decodings) decoding->replaceAllUsesWith(address);
  for (llvm::User* user : llvm::make_early_inc_range(load.users())) {
    auto* test = llvm::dyn_cast<llvm::ICmpInst>(user);
    if (test == nullptr || !test->isEquality() || test->getOperand(1) != b.getInt32(0)) continue;
    test->setOperand(0, address);
    test->setOperand(1, b.getInt64(0));
  }
}

}  // namespace

void widenNullChecks(llvm::Module& module, const VmConfig& vm) {
  for (llvm::Function& function : module) {
    for (llvm::BasicBlock& block : function) {
      if (llvm::LoadInst* load = checkedLoadOf(block)) testAddressOf(*load, vm.referenceShift);
    }
  }
}

}  // namespace moka::jit::top_tier
