// Runs pipelines of LLVM's passes, written as `opt -passes` takes them.
#pragma once

#include <llvm-c/TargetMachine.h>
#include <llvm/IR/Module.h>

#include <string>

#include "runtime/base/result.h"

namespace moka::jit::top_tier {

// Fails, without running anything, if the pipeline's text is not valid.
Checked<> runPipeline(llvm::Module& module, LLVMTargetMachineRef machine, const char* pipeline);

// The passes that a pipeline can name: a line for each kind, such as function and loop passes.
std::string describePasses();

}  // namespace moka::jit::top_tier
