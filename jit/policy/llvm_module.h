// The LLVM back end is a module beside libjvm.so, loaded when the first method reaches level 4.
#pragma once

#include "jit/ir/back_end.h"
#include "runtime/base/result.h"

namespace moka::jit {

bool hasLlvmModule();

// What is wrong with -XX:LLVMPipeline, or nothing.
Checked<> checkLlvmPipeline();

// Null, after a warning, if the module cannot be loaded.
BackEnd* newLlvmBackEnd();

// Gives the text of the first instruction, and returns its length: 0 if there is none.
using DisassembleFunction = size_t(const uint8_t* code, size_t size, uint64_t address, std::string& text);
DisassembleFunction* llvmDisassembler();  // Null if the module cannot be loaded.

}  // namespace moka::jit
