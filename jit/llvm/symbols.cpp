#include "jit/llvm/symbols.h"

#include <llvm/IR/MDBuilder.h>
#include <llvm/IR/Module.h>

namespace moka::jit::top_tier {

// The type has no size, so LLVM assumes nothing about the extent of the data. The range lets it use the address as an
// immediate of 32 bits.
llvm::Constant* symbolAt(llvm::Module& module, int64_t address) {
  std::string name = symbolNameOf(address);
  if (llvm::GlobalVariable* known = module.getNamedGlobal(name)) return known;
  llvm::LLVMContext& context = module.getContext();
  auto* symbol = new llvm::GlobalVariable(module, llvm::ArrayType::get(llvm::Type::getInt8Ty(context), 0), false,
                                          llvm::GlobalValue::ExternalLinkage, nullptr, name);
  symbol->setDSOLocal(true);
  symbol->setMetadata(llvm::LLVMContext::MD_absolute_symbol,
                      llvm::MDBuilder(context).createRange(llvm::APInt(64, 1), llvm::APInt(64, INT32_MAX)));
  return symbol;
}

}  // namespace moka::jit::top_tier
