// Runs pipelines of LLVM's passes, written as `opt -passes` takes them.
#pragma once

#include <llvm-c/TargetMachine.h>
#include <llvm/IR/Module.h>

#include <string>

#include "runtime/base/result.h"

namespace moka::jit::top_tier {

// A pipeline can name this one as `moka`.
inline constexpr const char* kUsualPipeline =
    "function(early-cse<memssa>,instcombine<no-verify-fixpoint>,simplifycfg,loop-mssa(loop-rotate,licm),"
    "loop(indvars,loop-deletion,loop-unroll-full),gvn,correlated-propagation,dse,loop-vectorize,"
    "instcombine<no-verify-fixpoint>,simplifycfg,loop-unroll<O2>,instcombine<no-verify-fixpoint>,loop-mssa(licm),"
    "instsimplify,simplifycfg)";

// Fails, without running anything, if the pipeline's text is not valid. `plugin` is as in BackEndHost.
Checked<> runPipeline(llvm::Module& module, LLVMTargetMachineRef machine, const char* pipeline, void* plugin);

// The passes that a pipeline can name: a line for each kind, such as function and loop passes.
std::string describePasses();

}  // namespace moka::jit::top_tier
