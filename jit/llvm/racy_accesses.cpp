#include "jit/llvm/racy_accesses.h"

#include <llvm/ADT/SmallPtrSet.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>

#include "jit/llvm/heap_helpers.h"

namespace moka::jit::top_tier {
namespace {

using llvm::AtomicOrdering;

// Calls `visit` on each load and store. It must be generic, as the two have the same methods but no base class that
// declares them.
void forEachAccess(llvm::Module& module, auto visit) {
  for (llvm::Function& function : module) {
    for (llvm::Instruction& instruction : llvm::instructions(function)) {
      if (auto* load = llvm::dyn_cast<llvm::LoadInst>(&instruction)) visit(*load);
      if (auto* store = llvm::dyn_cast<llvm::StoreInst>(&instruction)) visit(*store);
    }
  }
}

bool isArrayElement(const llvm::Instruction& access) {
  const llvm::MDNode* tag = access.getMetadata(llvm::LLVMContext::MD_tbaa);
  if (tag == nullptr) return false;
  const auto* aliasClass = llvm::cast<llvm::MDNode>(tag->getOperand(0));
  return llvm::cast<llvm::MDString>(aliasClass->getOperand(0))->getString().starts_with(kArrayAliasPrefix);
}

}  // namespace

PlainAccessScope::PlainAccessScope(llvm::Module& module) : module_(module) {
  forEachAccess(module_, [&](auto& access) {
    if (access.isSimple()) neverRacy_.emplace_back(&access);
    if (access.getOrdering() == AtomicOrdering::Unordered && !access.isVolatile())
      access.setAtomic(AtomicOrdering::NotAtomic);
  });
}

PlainAccessScope::~PlainAccessScope() {
  llvm::SmallPtrSet<llvm::Value*, 32> staysPlain(neverRacy_.begin(), neverRacy_.end());
  forEachAccess(module_, [&](auto& access) {
    if (!access.isSimple() || staysPlain.contains(&access)) return;
    if (access.getAccessType()->isVectorTy()) {
      access.setVolatile(true);
    } else {
      access.setAtomic(AtomicOrdering::Unordered);
    }
  });
}

void prepareRacyAccessesForCodeGeneration(llvm::Module& module) {
  forEachAccess(module, [&](auto& access) {
    llvm::Type* type = access.getAccessType();
    // A pass may have split a masked access, a gather or a scatter into plain ones. Those that touch Java's memory are
    // known by their alias class, or by being stores into the heap.
    bool isInHeap = access.getPointerAddressSpace() == kHeapAddressSpace;
    bool mayRace = access.hasMetadata(llvm::LLVMContext::MD_tbaa) || (isInHeap && access.mayWriteToMemory());
    if (type->isVectorTy() || (access.isSimple() && mayRace)) access.setVolatile(true);
    if (access.getOrdering() != AtomicOrdering::Unordered) return;

    uint64_t bytes = module.getDataLayout().getTypeStoreSize(type);
    if (bytes == 1 && access.getOpcode() == llvm::Instruction::Store) {
      // A byte cannot be split, and plain stores of neighbouring ones can be joined.
      access.setAtomic(AtomicOrdering::NotAtomic);
    } else if (access.getAlign() < bytes || isArrayElement(access)) {
      // A misaligned atomic would become a call to a library, and volatile accesses get better instructions. A field's
      // access stays atomic, because a volatile one cannot stand in for a null check.
      access.setAtomic(AtomicOrdering::NotAtomic);
      access.setVolatile(true);
    }
  });
}

}  // namespace moka::jit::top_tier
