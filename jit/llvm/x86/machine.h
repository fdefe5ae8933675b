// Sets LLVM up for x86-64, and decodes the parts of its output that are particular to that processor.
#pragma once

#include <llvm-c/TargetMachine.h>

#include <optional>
#include <vector>

namespace llvm {
class Module;
namespace jitlink {
class LinkGraph;
}
}  // namespace llvm

namespace moka::jit::top_tier {

// The number by which a stack map names the stack pointer, rsp.
inline constexpr unsigned kDwarfStackPointer = 7;

// Registers LLVM's code generator for this processor.
void initializeMachine();

// Adds what that code generator needs on LLVM's command line.
void addMachineOptions(std::vector<const char*>& options);

// Makes a code generator for the host's processor, limited to the given level of -XX:UseAVX.
LLVMTargetMachineRef newTargetMachine(int useAvx);

// Records in a new module which machine it is for.
void describeMachine(llvm::Module& module, LLVMTargetMachineRef machine);

// Whether the module will be compiled with AVX instructions.
bool usesAvx(const llvm::Module& module);

// Converts a stack map's register number to the runtime's. Empty for a register that the runtime's stubs do not save.
std::optional<int> registerOfDwarf(unsigned number);

// Has the linker bind every call directly to its target, with no jump through a table in between.
void makeCallsDirect(llvm::jitlink::LinkGraph& graph);

// Whether an edge of JITLink's stores a distance to its target, or else its address. Empty for a kind that a Relocation
// cannot describe.
std::optional<bool> isRelativeEdge(uint8_t kind);

}  // namespace moka::jit::top_tier
