// Decides which of LLVM's optional passes run, so that no method costs the compiler far more than its size warrants.
#pragma once

#include <llvm/Config/llvm-config.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/OptBisect.h>

#include "jit/ir/back_end.h"

namespace moka::jit::top_tier {

class PassGate final : public llvm::OptPassGate {
 public:
  explicit PassGate(const BackEndHost& host) : host_(host) {}

  // Looks at the optimised module, to rule out the code generator's passes that would take too long on it.
  void prepareForCodeGeneration(const llvm::Module& module);

  bool isEnabled() const override { return true; }
#if LLVM_VERSION_MAJOR >= 21
  bool shouldRunPass(llvm::StringRef pass, llvm::StringRef /*unit*/) const override { return admit(pass); }
#else
  bool shouldRunPass(llvm::StringRef pass, llvm::StringRef /*unit*/) override { return admit(pass); }
#endif

 private:
  bool admit(llvm::StringRef pass) const;

  const BackEndHost& host_;
  bool schedulesInstructions_ = true;
};

}  // namespace moka::jit::top_tier
