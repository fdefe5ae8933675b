// A plugin for -XX:LLVMPlugin, with one pass that prints how many loads a function has.
#include <llvm/IR/InstIterator.h>
#include <llvm/Passes/PassBuilder.h>
#if __has_include(<llvm/Plugins/PassPlugin.h>)
#include <llvm/Plugins/PassPlugin.h>
#else
#include <llvm/Passes/PassPlugin.h>
#endif

namespace {

struct CountLoads : llvm::PassInfoMixin<CountLoads> {
  static llvm::PreservedAnalyses run(llvm::Function& function, llvm::FunctionAnalysisManager& /*analyses*/) {
    auto isLoad = [](const llvm::Instruction& instruction) { return llvm::isa<llvm::LoadInst>(instruction); };
    llvm::errs() << "count-loads: " << llvm::count_if(llvm::instructions(function), isLoad) << "\n";
    return llvm::PreservedAnalyses::all();
  }
};

bool addPass(llvm::StringRef name, llvm::FunctionPassManager& passes,
             llvm::ArrayRef<llvm::PassBuilder::PipelineElement> /*inner*/) {
  if (name == "count-loads") passes.addPass(CountLoads());
  return name == "count-loads";
}

}  // namespace

extern "C" llvm::PassPluginLibraryInfo llvmGetPassPluginInfo() {
  return {LLVM_PLUGIN_API_VERSION, "count-loads", "1",
          [](llvm::PassBuilder& builder) { builder.registerPipelineParsingCallback(addPass); }};
}
