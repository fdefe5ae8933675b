// Helpers are placeholder calls that hide operations from LLVM's optimiser, and are expanded to instructions
// afterwards.
//
// Everything that looks at the bits of a reference is a helper: compressing it, the write barrier, or taking its
// address. LLVM could otherwise keep those bits across a safepoint, at which the object moves. Fences are helpers too,
// because LLVM must respect what a call may read and write even towards a racing thread that has not synchronised.
//
// Invariant: no compressed reference or object address exists while LLVM can still move it across a safepoint.
#pragma once

#include <llvm/IR/IRBuilder.h>

#include "jit/ir/back_end.h"

namespace moka::jit::top_tier {

inline constexpr unsigned kHeapAddressSpace = 1;

inline constexpr const char* kTrapAttribute = "moka-trap";

// The memory effects of a call that stores must not be moved across, while loads may be. LLVM never removes such a
// call.
inline llvm::MemoryEffects writesNothingVisible() {
  return llvm::MemoryEffects::readOnly() | llvm::MemoryEffects::inaccessibleMemOnly();
}

// The comments give each helper's arguments. The first four access a reference in the heap.
enum class Helper : uint8_t {
  Load,       // slot
  Store,      // slot, value, whether it needs the write barrier
  Swap,       // slot, value, whether it needs the write barrier
  Cas,        // slot, value, whether it needs the write barrier, expected
  ToRef,      // address
  AddressOf,  // reference
  Origin,     // Address 0, from which Unsafe reaches memory outside the heap. It is null once expanded.
  Publish,    // Reads all memory.
  Order,      // Reads and writes all memory.
};

llvm::CallInst* callHelper(llvm::IRBuilder<>& builder, Helper helper, llvm::ArrayRef<llvm::Value*> arguments);

// Turns the references in the frame states of traps into integers. A trap never returns, so they need no relocation,
// and LLVM may then leave them in registers. Run it just before safepoints are made explicit.
void exposeTrapReferences(llvm::Module& module);

// Replaces every helper call with the instructions that it stands for.
void expandHelpers(llvm::Module& module, const VmConfig& vm);

}  // namespace moka::jit::top_tier
