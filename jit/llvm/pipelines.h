// Runs pipelines of LLVM's passes, written as `opt -passes` takes them.
#pragma once

#include <llvm-c/TargetMachine.h>
#include <llvm/IR/Module.h>

#include <string>

namespace moka::jit::top_tier {

// Returns what is wrong with the pipeline's text, or nothing once it has run.
std::string runPipeline(llvm::Module& module, LLVMTargetMachineRef machine, const char* pipeline);

// The passes that a pipeline can name: a line for each kind, such as function and loop passes.
std::string describePasses();

}  // namespace moka::jit::top_tier
