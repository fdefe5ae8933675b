// Keeps each access to Java's memory whole and single, whatever other threads do to the same place.
//
// LLVM may split or repeat a plain access, so the translator makes them all `unordered`. The vectorisers refuse those,
// and so they alone are shown plain ones. docs/compilers.md has the whole argument.
#pragma once

#include <llvm/IR/Module.h>
#include <llvm/IR/ValueHandle.h>

#include <vector>

namespace moka::jit::top_tier {

// Begins the name of an alias class of array elements.
inline constexpr const char* kArrayAliasPrefix = "array.";

// While it lives, the module's unordered accesses are plain. Then they are unordered again, as is each scalar access
// that was made meanwhile. A vector access becomes volatile, because LLVM has no atomic vectors.
class PlainAccessScope {
 public:
  explicit PlainAccessScope(llvm::Module& module);
  ~PlainAccessScope();
  PlainAccessScope(const PlainAccessScope&) = delete;
  PlainAccessScope& operator=(const PlainAccessScope&) = delete;

 private:
  llvm::Module& module_;
  // What was plain before. The handles are weak, as a pass may delete one and make a racy access at the same address.
  std::vector<llvm::WeakVH> neverRacy_;
};

// Gives each racy access a form that the code generator makes one instruction of. To be run after all optimisation.
void prepareRacyAccessesForCodeGeneration(llvm::Module& module);

}  // namespace moka::jit::top_tier
