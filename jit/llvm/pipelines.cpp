#include "jit/llvm/pipelines.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Passes/StandardInstrumentations.h>
#if __has_include(<llvm/Plugins/PassPlugin.h>)
#include <llvm/Plugins/PassPlugin.h>
#else
#include <llvm/Passes/PassPlugin.h>
#endif

#include <optional>

#include "jit/llvm/racy_accesses.h"

namespace moka::jit::top_tier {
namespace {

// The passes that turn scalar accesses into vector ones, or back.
bool regroupsAccesses(llvm::StringRef pass) {
  return pass == "LoopVectorizePass" || pass == "SLPVectorizerPass" || pass == "ScalarizeMaskedMemIntrinPass";
}

Checked<> addPassNames(llvm::PassBuilder& builder, void* plugin) {
  builder.registerPipelineParsingCallback([&builder](llvm::StringRef name, llvm::ModulePassManager& passes,
                                                     llvm::ArrayRef<llvm::PassBuilder::PipelineElement> /*inner*/) {
    if (name == "moka") llvm::cantFail(builder.parsePassPipeline(passes, kUsualPipeline));
    return name == "moka";
  });
  if (plugin == nullptr) return {};
  llvm::PassPluginLibraryInfo info = reinterpret_cast<llvm::PassPluginLibraryInfo (*)()>(plugin)();
  if (info.APIVersion != LLVM_PLUGIN_API_VERSION || info.RegisterPassBuilderCallbacks == nullptr)
    return Problem{"the plugin is not one of passes for LLVM " LLVM_VERSION_STRING};
  info.RegisterPassBuilderCallbacks(builder);
  return {};
}

}  // namespace

Checked<> runPipeline(llvm::Module& module, LLVMTargetMachineRef machine, const char* pipeline, void* plugin) {
  llvm::PassInstrumentationCallbacks callbacks;
  std::optional<PlainAccessScope> plainAccesses;
  callbacks.registerBeforeNonSkippedPassCallback([&](llvm::StringRef pass, const llvm::Any& /*unit*/) {
    if (regroupsAccesses(pass)) plainAccesses.emplace(module);
  });
  callbacks.registerAfterPassCallback(
      [&](llvm::StringRef pass, const llvm::Any& /*unit*/, const llvm::PreservedAnalyses& /*preserved*/) {
        if (regroupsAccesses(pass)) plainAccesses.reset();
      });

  llvm::PassBuilder builder(reinterpret_cast<llvm::TargetMachine*>(machine), {}, std::nullopt, &callbacks);
  MOKA_TRY(addPassNames(builder, plugin));
  llvm::LoopAnalysisManager loops;
  llvm::FunctionAnalysisManager functions;
  llvm::CGSCCAnalysisManager callGraph;
  llvm::ModuleAnalysisManager modules;
  builder.registerLoopAnalyses(loops);
  builder.registerFunctionAnalyses(functions);
  builder.registerCGSCCAnalyses(callGraph);
  builder.registerModuleAnalyses(modules);
  builder.crossRegisterProxies(loops, functions, callGraph, modules);
  llvm::OptPassGateInstrumentation gate(module.getContext());
  gate.registerCallbacks(callbacks);

  llvm::ModulePassManager passes;
  if (llvm::Error error = builder.parsePassPipeline(passes, pipeline)) return Problem{llvm::toString(std::move(error))};
  passes.run(module, modules);
  return {};
}

std::string describePasses() {
  std::string listing;
  llvm::raw_string_ostream stream(listing);
  llvm::PassBuilder().printPassNames(stream);

  // The listing has headings, each followed by indented names.
  std::string text = "The passes are:";
  bool isWanted = false;
  for (llvm::StringRef line : llvm::split(listing, '\n')) {
    if (!line.starts_with(" ")) {
      isWanted = line.contains("passes") && !line.contains("Machine");
      if (isWanted) text += "\n" + line.str();
    } else if (isWanted) {
      text += " " + line.trim().split('<').first.str();
    }
  }
  return text;
}

}  // namespace moka::jit::top_tier
