// Disassembles x86 code with LLVM, for -XX:+PrintAssembly and the report. It serves the code of every level.
#include <llvm-c/Disassembler.h>
#include <llvm-c/Target.h>

#include <string>

namespace {

// A symbol lookup that finds nothing. Having one makes LLVM print a jump's target address instead of its distance.
const char* noSymbol(void* /*user*/, uint64_t /*address*/, uint64_t* kind, uint64_t /*pc*/, const char** /*name*/) {
  *kind = LLVMDisassembler_ReferenceType_InOut_None;
  return nullptr;
}

LLVMDisasmContextRef newDisassembler() {
  LLVMInitializeX86TargetInfo();
  LLVMInitializeX86TargetMC();
  LLVMInitializeX86Disassembler();
  LLVMDisasmContextRef context = LLVMCreateDisasm("x86_64", nullptr, 0, nullptr, noSymbol);
  LLVMSetDisasmOptions(context, LLVMDisassembler_Option_AsmPrinterVariant);
  LLVMSetDisasmOptions(context, LLVMDisassembler_Option_PrintImmHex);
  return context;
}

}  // namespace

// A DisassembleFunction of jit/policy/llvm_module.h.
extern "C" [[gnu::visibility("default")]] size_t mokaDisassemble(const uint8_t* code, size_t size, uint64_t address,
                                                                 std::string& text) {
  thread_local LLVMDisasmContextRef context = newDisassembler();
  char line[160] = "";
  size_t length = LLVMDisasmInstruction(context, const_cast<uint8_t*>(code), size, address, line, sizeof line);
  text = line;
  return length;
}
