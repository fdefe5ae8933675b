// Makes sure that each access to Java's memory happens once and in one piece, as Java requires even in a data race.
//
// LLVM may split or repeat a plain access, so the translator makes them all `unordered` atomics. The vectorisers refuse
// to touch those, so the accesses are made plain just while a vectoriser runs. docs/compilers.md has the whole
// argument.
#pragma once

#include <llvm/IR/Module.h>
#include <llvm/IR/ValueHandle.h>

#include <vector>

namespace moka::jit::top_tier {

// The prefix of the TBAA name of an alias class of array elements.
inline constexpr const char* kArrayAliasPrefix = "array.";

// Makes the module's unordered accesses plain for as long as it lives. Afterwards they are unordered again, as is each
// scalar access that was created meanwhile. A vector access becomes volatile instead, because LLVM has no atomic
// vectors.
class PlainAccessScope {
 public:
  explicit PlainAccessScope(llvm::Module& module);
  ~PlainAccessScope();
  PlainAccessScope(const PlainAccessScope&) = delete;
  PlainAccessScope& operator=(const PlainAccessScope&) = delete;

 private:
  llvm::Module& module_;
  // The accesses that were plain already, and stay so. The handles are weak, because a pass may delete one and create a
  // racy access at the same address.
  std::vector<llvm::WeakVH> neverRacy_;
};

// Changes each access that may race to a form for which the code generator emits exactly one instruction. Run it after
// all optimisation.
void prepareRacyAccessesForCodeGeneration(llvm::Module& module);

}  // namespace moka::jit::top_tier
