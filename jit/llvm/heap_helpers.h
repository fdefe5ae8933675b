// Opaque calls that stand for all that looks at a reference's bits, until safepoints are explicit. Fences are such
// calls too: what a call may read and write binds LLVM even where a racing reader has not synchronised.
//
// Invariant: no compressed reference or object address exists while LLVM can still move it across a safepoint.
#pragma once

#include <llvm/IR/IRBuilder.h>

#include "jit/ir/back_end.h"

namespace moka::jit::top_tier {

inline constexpr unsigned kHeapAddressSpace = 1;

inline constexpr const char* kTrapAttribute = "moka-trap";

// Of a call that no store may cross, and that loads may. It is never dropped.
inline llvm::MemoryEffects writesNothingVisible() {
  return llvm::MemoryEffects::readOnly() | llvm::MemoryEffects::inaccessibleMemOnly();
}

enum class Helper : uint8_t {
  Load,       // slot
  Store,      // slot, value, whether to mark the card
  Swap,       // slot, value, whether to mark the card
  Cas,        // slot, value, whether to mark the card, expected
  ToRef,      // address
  AddressOf,  // reference
  Publish,    // Reads all memory.
  Order,      // Reads and writes all memory.
};

llvm::CallInst* callHelper(llvm::IRBuilder<>& builder, Helper helper, llvm::ArrayRef<llvm::Value*> arguments);

// Turns the references in the states of traps into integers. Nothing runs after a trap, so they need no relocation,
// and so may stay in registers. To be run just before safepoints are made explicit.
void exposeTrapReferences(llvm::Module& module);

// Replaces every helper call with the instructions that it stands for.
void expandHelpers(llvm::Module& module, const VmConfig& vm);

}  // namespace moka::jit::top_tier
