#include "jit/llvm/x86/machine.h"

#include <llvm-c/Target.h>
#include <llvm/ExecutionEngine/JITLink/x86_64.h>
#include <llvm/IR/Module.h>
#include <llvm/TargetParser/Host.h>

#include "jit/llvm/messages.h"
#include "runtime/code/x86/calling_convention.h"

namespace moka::jit::top_tier {
namespace {

namespace jitlink = llvm::jitlink;

constexpr const char* kTriple = "x86_64-unknown-linux-gnu";
// A flag of the module, present if its code is for AVX.
constexpr const char* kUsesAvxFlag = "moka-uses-avx";

// Whether the processor is slow on jumps that touch a 32-byte boundary. Intel's cores from Skylake to Comet Lake do not
// cache such jumps in decoded form.
bool slowsJumpsAcrossLines() {
  llvm::StringRef cpu = llvm::sys::getHostCPUName();
  return cpu.starts_with("skylake") || cpu == "cascadelake" || cpu == "cooperlake";
}

// The host's features, less those above -XX:UseAVX. The extra general registers of APX are off too, because the
// runtime's stubs save only sixteen. AVX-512 can stay on, as LLVM does not expect a stub to preserve its state.
std::string cpuFeatures(int useAvx) {
  std::string features = takeMessage(LLVMGetHostCPUFeatures()) + ",-egpr";
  if (useAvx < 3) features += ",-avx512f";
  if (useAvx < 2) features += ",-avx2";
  if (useAvx < 1) features += ",-avx";
  return features;
}

}  // namespace

void initializeMachine() {
  LLVMInitializeX86TargetInfo();
  LLVMInitializeX86Target();
  LLVMInitializeX86TargetMC();
  LLVMInitializeX86AsmPrinter();
  LLVMInitializeX86AsmParser();
}

void addMachineOptions(std::vector<const char*>& options) {
  // Arguments must not be pushed: stack maps give offsets from rsp, which therefore has to stay fixed in a frame.
  options.push_back("-no-x86-call-frame-opt");
  // Scheduling once more after register allocation takes 5% of the time, and an out-of-order processor gains nothing.
  options.push_back("-post-RA-scheduler=false");
  if (slowsJumpsAcrossLines()) options.push_back("-x86-branches-within-32B-boundaries");
}

// The code cache lies below 2 GB, which suits the small, static code model.
LLVMTargetMachineRef newTargetMachine(int useAvx) {
  return LLVMCreateTargetMachine(LLVMGetTargetFromName("x86-64"), kTriple, takeMessage(LLVMGetHostCPUName()).c_str(),
                                 cpuFeatures(useAvx).c_str(), LLVMCodeGenLevelDefault, LLVMRelocStatic,
                                 LLVMCodeModelSmall);
}

void describeMachine(llvm::Module& module, LLVMTargetMachineRef machine) {
  LLVMSetTarget(llvm::wrap(&module), kTriple);
  std::string features = takeMessage(LLVMGetTargetMachineFeatureString(machine));
  // cpuFeatures() turns AVX off by ending the list with "-avx".
  bool hasAvx = features.find("+avx,") != std::string::npos && !features.ends_with(",-avx");
  if (hasAvx) module.addModuleFlag(llvm::Module::Error, kUsesAvxFlag, 1);
}

bool usesAvx(const llvm::Module& module) { return module.getModuleFlag(kUsesAvxFlag) != nullptr; }

std::optional<int> registerOfDwarf(unsigned number) {
  constexpr unsigned kDwarfXmm0 = 17;
  constexpr unsigned kDwarfXmm15 = 32;
  constexpr int kGeneralRegisters[] = {0, 2, 1, 3, 6, 7, 5, 4, 8, 9, 10, 11, 12, 13, 14, 15};
  if (number < std::size(kGeneralRegisters)) return kGeneralRegisters[number];
  if (number < kDwarfXmm0 || number > kDwarfXmm15) return std::nullopt;
  return kFirstFloatRegister + static_cast<int>(number - kDwarfXmm0);
}

std::optional<bool> isRelativeEdge(uint8_t kind) {
  switch (kind) {
    case jitlink::x86_64::Pointer64:
    case jitlink::x86_64::Pointer32:
    case jitlink::x86_64::Pointer32Signed: return false;
    case jitlink::x86_64::Delta32:
    case jitlink::x86_64::PCRel32: return true;
    default: return std::nullopt;
  }
}

void makeCallsDirect(jitlink::LinkGraph& graph) {
  for (jitlink::Block* block : graph.blocks()) {
    for (jitlink::Edge& edge : block->edges()) {
      if (edge.getKind() == jitlink::x86_64::BranchPCRel32) edge.setKind(jitlink::x86_64::PCRel32);
    }
  }
}

}  // namespace moka::jit::top_tier
