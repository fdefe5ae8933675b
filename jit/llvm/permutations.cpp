#include "jit/llvm/permutations.h"

#include <llvm/IR/Module.h>

namespace moka::jit::top_tier {
namespace {

using llvm::Value;

constexpr llvm::StringLiteral kPrefix = "permute.";

// Makes a vector of integers from lanes that may be floats, or wider than `type`.
Value* joinLanes(llvm::IRBuilder<>& b, llvm::ArrayRef<Value*> lanes, llvm::FixedVectorType* type) {
  Value* vector = llvm::PoisonValue::get(type);
  for (size_t i = 0; i < lanes.size(); i++) {
    Value* bits = b.CreateBitCast(lanes[i], b.getIntNTy(lanes[i]->getType()->getScalarSizeInBits()));
    vector = b.CreateInsertElement(vector, b.CreateZExtOrTrunc(bits, type->getElementType()), i);
  }
  return vector;
}

llvm::Function* placeholderFor(llvm::Module& module, llvm::FixedVectorType* type) {
  std::string name =
      (kPrefix + llvm::Twine(type->getNumElements()) + "x" + llvm::Twine(type->getScalarSizeInBits())).str();
  auto* function = llvm::cast<llvm::Function>(module.getOrInsertFunction(name, type, type, type).getCallee());
  function->addFnAttr("gc-leaf-function");
  function->setDoesNotThrow();
  function->setWillReturn();
  function->setDoesNotAccessMemory();
  function->setSpeculatable();
  return function;
}

}  // namespace

// Each lane's node builds the same call, and LLVM keeps one of them.
Value* pickLane(llvm::IRBuilder<>& b, const Node& node, llvm::Type* type, llvm::ArrayRef<Value*> inputs) {
  unsigned length = inputs.size() / 2;
  auto* vectorType = llvm::FixedVectorType::get(b.getIntNTy(node.get<payload::LaneBits>()), length);
  Value* table = joinLanes(b, inputs.slice(1, length), vectorType);
  Value* indices = joinLanes(b, inputs.take_back(length), vectorType);
  Value* permuted = b.CreateCall(placeholderFor(*b.GetInsertBlock()->getModule(), vectorType), {table, indices});
  return b.CreateSExtOrBitCast(b.CreateExtractElement(permuted, inputs[0]), type);
}

void expandPermutations(llvm::Module& module) {
  for (llvm::Function& function : module) {
    while (function.getName().starts_with(kPrefix) && !function.use_empty()) {
      auto* call = llvm::cast<llvm::CallInst>(function.user_back());
      llvm::IRBuilder<> b(call);
      auto* type = llvm::cast<llvm::FixedVectorType>(call->getType());
      llvm::SmallVector<Value*> lanes;
      for (unsigned i = 0; i < type->getNumElements(); i++)
        lanes.push_back(
            b.CreateExtractElement(call->getArgOperand(0), b.CreateExtractElement(call->getArgOperand(1), i)));
      call->replaceAllUsesWith(joinLanes(b, lanes, type));
      call->eraseFromParent();
    }
  }
}

}  // namespace moka::jit::top_tier
