// The LLVM back end is a module beside libjvm.so, loaded when the first method reaches level 4.
#pragma once

#include "jit/ir/back_end.h"
#include "runtime/base/result.h"

namespace moka::jit {

// Where the module is, for a program other than libjvm.so.
inline std::string llvmModuleFolder;

// Whether the module is installed. This does not load it.
bool hasLlvmModule();

// The start of the module's file, which has its build id. Empty if the module is not installed.
std::string llvmModuleHeader();

// Loads -XX:LLVMPlugin, and checks -XX:LLVMPipeline by having LLVM parse it. Loads the module only if one is set.
Checked<> checkLlvmPipeline();

// Loads the module and creates its back end. Warns and returns null if the module cannot be loaded.
BackEnd* newLlvmBackEnd();

// For the exit of a VM with a plugin: waits for the compilation under way, and lets no other begin. The thread is Safe.
void stopUsingSystemLlvm();

// Gives back the pages of the module's code and constants, which come back from its file when they are next used.
void releaseLlvmPages();

// Disassembles the first instruction of `code` into `text`. Returns its length, or 0 if the bytes are no instruction.
using DisassembleFunction = size_t(const uint8_t* code, size_t size, uint64_t address, std::string& text);
DisassembleFunction* llvmDisassembler();  // Null if the module cannot be loaded.

}  // namespace moka::jit
