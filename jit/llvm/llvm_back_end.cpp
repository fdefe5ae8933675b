// The module's entry point, and the steps from a graph to an object file.
#include <llvm-c/Core.h>
#include <llvm-c/Support.h>
#include <llvm-c/Target.h>
#include <llvm-c/TargetMachine.h>
#include <llvm/Config/llvm-config.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/Verifier.h>
#include <llvm/Support/CommandLine.h>

#include <algorithm>
#include <array>
#include <mutex>

#include "jit/llvm/heap_helpers.h"
#include "jit/llvm/image_builder.h"
#include "jit/llvm/messages.h"
#include "jit/llvm/null_checks.h"
#include "jit/llvm/orc_linker.h"
#include "jit/llvm/pass_gate.h"
#include "jit/llvm/pipelines.h"
#include "jit/llvm/positions.h"
#include "jit/llvm/racy_accesses.h"
#include "jit/llvm/switch_bits.h"
#include "jit/llvm/translator.h"
#include "jit/llvm/x86/machine.h"
#include "runtime/code/code_image.h"

namespace moka::jit::top_tier {
namespace {

constexpr const char* kOptimization =
    "function(early-cse<memssa>,instcombine<no-verify-fixpoint>,simplifycfg,loop-mssa(loop-rotate,licm),"
    "loop(indvars,loop-deletion,loop-unroll-full),gvn,correlated-propagation,dse,loop-vectorize,"
    "instcombine<no-verify-fixpoint>,simplifycfg,loop-unroll<O2>,instcombine<no-verify-fixpoint>,loop-mssa(licm),"
    "instsimplify,simplifycfg)";
// The code generator would split up the masked accesses that the processor lacks, and make plain ones of them.
constexpr const char* kCleanUp = "function(instcombine<no-verify-fixpoint>,scalarize-masked-mem-intrin)";

void initializeLlvm() {
  initializeMachine();
  // CodeGenPrepare takes linear time only in its mode for huge functions, so every function counts as huge.
  std::vector options = {"moka", "-enable-implicit-null-checks", "-cgpp-huge-func=0"};
  addMachineOptions(options);
  LLVMParseCommandLineOptions(static_cast<int>(options.size()), options.data(), nullptr);
}

// Keeps LLVM from ending the process when it cannot generate code.
void noteError(LLVMDiagnosticInfoRef diagnostic, void* failure) {
  if (LLVMGetDiagInfoSeverity(diagnostic) != LLVMDSError) return;
  *static_cast<std::string*>(failure) = takeMessage(LLVMGetDiagInfoDescription(diagnostic));
}

struct Attempt {
  bool keepsStatesInRegisters;  // Otherwise each value of a frame state is stored before its site, which doubles the
                                // code.
  bool vectorizes;
};

// The register allocator cannot spill every kind of value that a frame state holds in a register. And a loop that
// gathers or scatters may leave a vector of references live at a safepoint, which a CodeImage cannot describe.
constexpr std::array<Attempt, 3> kAttempts{{{true, true}, {false, true}, {false, false}}};

void setOption(const char* name, bool value) {
  static_cast<llvm::cl::opt<bool>*>(llvm::cl::getRegisteredOptions()[name])->setValue(value);
}

class LlvmBackEnd final : public BackEnd {
 public:
  explicit LlvmBackEnd(const BackEndHost& host) : host_(host), machine_(newTargetMachine(host.useAvx)) {
    LLVMTargetDataRef layout = LLVMCreateTargetDataLayout(machine_);
    layout_ = takeMessage(LLVMCopyStringRepOfTargetData(layout)) + "-ni:" + std::to_string(kHeapAddressSpace);
    LLVMDisposeTargetData(layout);
  }

  ~LlvmBackEnd() override { LLVMDisposeTargetMachine(machine_); }

  std::string checkPipeline() {
    llvm::LLVMContext context;
    llvm::Module empty("moka", context);
    std::string fault;
    if (runPasses(empty, pipeline_.c_str(), fault)) return {};
    return fault + "\nThe default is: " + kOptimization + "\n" + describePasses();
  }

  bool compile(const Graph& graph, const VmConfig& vm, CodeImage& image, std::string& failure) override {
    return std::ranges::any_of(kAttempts, [&](Attempt attempt) {
      if (host_.isOutOfTime()) return false;
      setOption("use-registers-for-deopt-values", attempt.keepsStatesInRegisters);
      setOption("vectorize-loops", attempt.vectorizes);
      image = {};
      failure.clear();
      return tryToCompile(graph, vm, image, failure);
    });
  }

 private:
  bool tryToCompile(const Graph& graph, const VmConfig& vm, CodeImage& image, std::string& failure) {
    image.objectStackBytes = graph.objectStackBytes;
    PassGate gate(host_);
    llvm::LLVMContext context;
    context.setOptPassGate(gate);
    LLVMContextSetDiagnosticHandler(llvm::wrap(&context), noteError, &failure);
    context.setDiscardValueNames(true);
    llvm::Module module("moka", context);
    describeMachine(module, machine_);
    module.setDataLayout(layout_);

    std::vector<SiteNodes> sites = translate(graph, vm, module, failure);
    if (!failure.empty() || !verify(module, failure) || !runPasses(module, pipeline_.c_str(), failure)) return false;
    if (testSwitchesAsBits(module) && !runPasses(module, "function(simplifycfg)", failure)) return false;
    exposeTrapReferences(module);
    if (!runPasses(module, "rewrite-statepoints-for-gc", failure)) return false;
    expandHelpers(module, vm);
    if (!runPasses(module, kCleanUp, failure) || !verify(module, failure)) return false;
    prepareRacyAccessesForCodeGeneration(module);
    widenNullChecks(module, vm);
    if (host_.printsCodeOf(graph.method)) module.print(llvm::outs(), nullptr);
    llvm::outs().flush();
    keepListing(module, graph);
    gate.prepareForCodeGeneration(module);

    char* error = nullptr;
    LLVMMemoryBufferRef object = nullptr;
    if (LLVMTargetMachineEmitToMemoryBuffer(machine_, llvm::wrap(&module), LLVMObjectFile, &error, &object) != 0) {
      failure = takeMessage(error);
      return false;
    }
    std::string_view objectFile(LLVMGetBufferStart(object), LLVMGetBufferSize(object));
    if (host_.isOutOfTime()) failure = "time is up";
    if (failure.empty()) failure = install(objectFile, sites, image);
    if (failure.empty()) markCode(objectFile, graph, image.entryOffset);
    LLVMDisposeMemoryBuffer(object);
    return failure.empty();
  }

  std::string install(std::string_view objectFile, std::span<const SiteNodes> sites, CodeImage& image) {
    if (std::string failure = linker_->link(objectFile, image); !failure.empty()) return failure;
    std::string failure = buildImage(objectFile, sites, image);
    if (!failure.empty()) host_.releaseCode(image.start, image.size);
    return failure;
  }

  bool verify(const llvm::Module& module, std::string& failure) const {
    llvm::raw_string_ostream stream(failure);
    return !host_.verifies || !llvm::verifyModule(module, &stream);
  }

  bool runPasses(llvm::Module& module, const char* pipeline, std::string& failure) {
    failure = runPipeline(module, machine_, pipeline);
    return failure.empty() && !host_.isOutOfTime();
  }

  BackEndHost host_;
  std::string pipeline_{host_.pipeline.empty() ? kOptimization : host_.pipeline};
  std::unique_ptr<Linker> linker_ = newLinker(host_);
  LLVMTargetMachineRef machine_;
  std::string layout_;
};

}  // namespace
}  // namespace moka::jit::top_tier

// The linker sends every registration of a static destructor here: the process may exit during a compilation.
extern "C" int __wrap___cxa_atexit(void (* /*destructor*/)(void*), void* /*object*/, void* /*module*/) { return 0; }

extern "C" [[gnu::visibility("default")]] moka::jit::BackEnd* mokaNewBackEnd(const moka::jit::BackEndHost* host) {
  static std::once_flag initialized;
  std::call_once(initialized, moka::jit::top_tier::initializeLlvm);
  return new moka::jit::top_tier::LlvmBackEnd(*host);
}

// A CheckPipelineFunction of jit/policy/llvm_module.cpp.
extern "C" [[gnu::visibility("default")]] void mokaCheckPipeline(const moka::jit::BackEndHost* host,
                                                                 std::string& fault) {
  std::unique_ptr<moka::jit::BackEnd> backEnd(mokaNewBackEnd(host));
  fault = static_cast<moka::jit::top_tier::LlvmBackEnd&>(*backEnd).checkPipeline();
}
