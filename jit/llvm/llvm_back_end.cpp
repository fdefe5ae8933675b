// The back end of level 4, and the entry points of its shared library. It translates a graph to LLVM IR, optimises
// that, makes safepoints explicit, generates an object file, and links it into the code cache.
#include <llvm-c/Core.h>
#include <llvm-c/Support.h>
#include <llvm-c/Target.h>
#include <llvm-c/TargetMachine.h>
#include <llvm/Config/llvm-config.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/Verifier.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Support/MemoryBuffer.h>

#include <array>
#include <mutex>

#include "jit/llvm/arithmetic.h"
#include "jit/llvm/heap_helpers.h"
#include "jit/llvm/image_builder.h"
#include "jit/llvm/loop_remarks.h"
#include "jit/llvm/messages.h"
#include "jit/llvm/null_checks.h"
#include "jit/llvm/orc_linker.h"
#include "jit/llvm/pass_gate.h"
#include "jit/llvm/permutations.h"
#include "jit/llvm/pipelines.h"
#include "jit/llvm/positions.h"
#include "jit/llvm/racy_accesses.h"
#include "jit/llvm/reference_homes.h"
#include "jit/llvm/switch_bits.h"
#include "jit/llvm/translator.h"
#include "jit/llvm/x86/machine.h"
#include "runtime/code/code_image.h"

namespace moka::jit::top_tier {
namespace {

// Runs first for a method that uses the Vector API, to join the lanes of its operations again.
constexpr const char* kJoinLanes =
    "function(early-cse<memssa>,instcombine<no-verify-fixpoint>,simplifycfg,loop-mssa(loop-rotate,licm),loop(indvars),"
    "gvn,instcombine<no-verify-fixpoint>,simplifycfg,slp-vectorizer,vector-combine)";
// Runs after the helpers are expanded. It also splits the masked accesses that the processor lacks. The code generator
// would do that too late for the resulting plain accesses to be made safe against races.
constexpr const char* kCleanUp = "function(instcombine<no-verify-fixpoint>,scalarize-masked-mem-intrin)";

void initializeLlvm() {
  initializeMachine();
  // CodeGenPrepare takes linear time only in its mode for huge functions, so every function counts as huge.
  std::vector options = {"moka", "-enable-implicit-null-checks", "-cgpp-huge-func=0"};
  addMachineOptions(options);
  LLVMParseCommandLineOptions(static_cast<int>(options.size()), options.data(), nullptr);
}

struct Attempt {
  // Otherwise each value of a frame state is stored to the stack before its call, which doubles the code.
  bool keepsStatesInRegisters;
  bool vectorizes;
};

// The settings to try in turn, until one compiles. The second is needed because LLVM's register allocator cannot spill
// every kind of value that a frame state holds in a register. The third is needed because a vectorised gather or
// scatter may leave a vector of references live at a safepoint, which a CodeImage cannot describe.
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

  Checked<> checkPipeline() {
    llvm::LLVMContext context;
    llvm::Module empty("moka", context);
    Checked<> ran = runPasses(empty, pipeline_.c_str());
    if (ran) return {};
    return Problem{ran.error().message + "\nThe default is: " + kUsualPipeline + "\n" + describePasses()};
  }

  Checked<> compile(const Graph& graph, const VmConfig& vm, CodeImage& image) override {
    Checked<> outcome;
    for (const Attempt& attempt : kAttempts) {
      MOKA_TRY(checkTime());
      setOption("use-registers-for-deopt-values", attempt.keepsStatesInRegisters);
      for (const char* vectorizer : {"vectorize-loops", "vectorize-slp"}) setOption(vectorizer, attempt.vectorizes);
      image = {};
      outcome = tryToCompile(graph, vm, image, &attempt == &kAttempts.front());
      if (outcome) break;
    }
    return outcome;
  }

 private:
  Checked<> tryToCompile(const Graph& graph, const VmConfig& vm, CodeImage& image, bool isFirstAttempt) {
    image.objectStackBytes = graph.objectStackBytes;
    PassGate gate(host_);
    Checked<> diagnosed;
    llvm::LLVMContext context;
    context.setOptPassGate(gate);
    listenToLlvm(context, graph.trace, diagnosed);
    context.setDiscardValueNames(true);
    llvm::Module module("moka", context);
    describeMachine(module, machine_);
    module.setDataLayout(layout_);

    std::vector<SiteNodes> sites = MOKA_TRY(translate(graph, vm, host_, module));
    MOKA_TRY(verify(module));
    if (graph.hasVectorLanes) MOKA_TRY(runPasses(module, kJoinLanes));
    if (host_.printsInput && graph.isWatched && isFirstAttempt) print(module, "; pipeline: " + pipeline_ + "\n");
    MOKA_TRY(runPasses(module, pipeline_.c_str()));
    if (testSwitchesAsBits(module)) MOKA_TRY(runPasses(module, "function(simplifycfg)"));
    giveReferencesHomes(module);
    exposeTrapReferences(module);
    MOKA_TRY(runPasses(module, "rewrite-statepoints-for-gc"));
    expandHelpers(module, vm);
    MOKA_TRY(runPasses(module, kCleanUp));
    expandPermutations(module);
    keepSignallingNans(module);
    MOKA_TRY(verify(module));
    if (usesStackAddresses(module)) return Problem{"the address of a stack slot has become a value"};
    prepareRacyAccessesForCodeGeneration(module);
    widenNullChecks(module, vm);
    if (host_.printsOutput && graph.isWatched) print(module, "");
    keepListing(module, graph);
    gate.prepareForCodeGeneration(module);

    char* error = nullptr;
    LLVMMemoryBufferRef object = nullptr;
    if (LLVMTargetMachineEmitToMemoryBuffer(machine_, llvm::wrap(&module), LLVMObjectFile, &error, &object) != 0) {
      return Problem{takeMessage(error)};
    }
    std::unique_ptr<llvm::MemoryBuffer> objectFile(llvm::unwrap(object));
    MOKA_TRY(checkTime());
    MOKA_TRY(diagnosed);
    MOKA_TRY(install(objectFile->getBuffer(), sites, image));
    markCode(objectFile->getBuffer(), graph, image.entryOffset);
    return {};
  }

  Checked<> install(std::string_view objectFile, std::span<const SiteNodes> sites, CodeImage& image) {
    MOKA_TRY(linker_->link(objectFile, image));
    Checked<> built = buildImage(objectFile, sites, image);
    if (!built) host_.releaseCode(image.start, image.size);
    return built;
  }

  static void print(const llvm::Module& module, const std::string& heading) {
    module.print(llvm::outs() << heading, nullptr);
    llvm::outs().flush();
  }

  Checked<> verify(const llvm::Module& module) const {
    std::string message;
    llvm::raw_string_ostream stream(message);
    if (host_.verifies && llvm::verifyModule(module, &stream)) return Problem{message};
    return {};
  }

  Checked<> runPasses(llvm::Module& module, const char* pipeline) {
    MOKA_TRY(runPipeline(module, machine_, pipeline, host_.plugin));
    return checkTime();
  }

  Checked<> checkTime() const {
    if (host_.isOutOfTime()) return Problem{"time is up"};
    return {};
  }

  BackEndHost host_;
  std::string pipeline_{host_.pipeline.empty() ? kUsualPipeline : host_.pipeline};
  std::unique_ptr<Linker> linker_ = newLinker(host_);
  LLVMTargetMachineRef machine_;
  std::string layout_;
};

}  // namespace
}  // namespace moka::jit::top_tier

// Ignores the registration of a static destructor; the linker redirects them all here. The process may exit while a
// compilation still uses LLVM's statics.
extern "C" int __wrap___cxa_atexit(void (* /*destructor*/)(void*), void* /*object*/, void* /*module*/) { return 0; }

extern "C" [[gnu::visibility("default")]] moka::jit::BackEnd* mokaNewBackEnd(const moka::jit::BackEndHost* host) {
  static std::once_flag initialized;
  std::call_once(initialized, moka::jit::top_tier::initializeLlvm);
  return new moka::jit::top_tier::LlvmBackEnd(*host);
}

// A CheckPipelineFunction of jit/policy/llvm_module.cpp.
extern "C" [[gnu::visibility("default")]] void mokaCheckPipeline(const moka::jit::BackEndHost* host,
                                                                 moka::Checked<>& result) {
  std::unique_ptr<moka::jit::BackEnd> backEnd(mokaNewBackEnd(host));
  result = static_cast<moka::jit::top_tier::LlvmBackEnd&>(*backEnd).checkPipeline();
}
