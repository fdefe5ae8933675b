#include "jit/llvm/heap_helpers.h"

#include <llvm/IR/MDBuilder.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include "jit/llvm/x86/instructions.h"
#include "runtime/object/heap.h"

namespace moka::jit::top_tier {
namespace {

using llvm::Value;

constexpr const char* kHelperAttribute = "moka-helper";

void describeEffects(llvm::Function& function, Helper helper) {
  function.addFnAttr(kHelperAttribute, std::to_string(static_cast<int>(helper)));
  function.addFnAttr("gc-leaf-function");
  function.setDoesNotThrow();
  function.setWillReturn();
  if (helper == Helper::Load) {
    function.setMemoryEffects(llvm::MemoryEffects::argMemOnly(llvm::ModRefInfo::Ref));
    function.addParamAttr(0, llvm::Attribute::ReadOnly);
  } else if (helper == Helper::Store) {
    function.setMemoryEffects(llvm::MemoryEffects::argMemOnly(llvm::ModRefInfo::Mod));
    function.addParamAttr(0, llvm::Attribute::WriteOnly);
    function.addParamAttr(1, llvm::Attribute::ReadNone);
  } else if (helper == Helper::AddressOf) {
    function.setMemoryEffects(llvm::MemoryEffects::inaccessibleMemOnly());
  } else if (helper == Helper::Origin) {
    function.setDoesNotAccessMemory();
    function.setSpeculatable();
  } else if (helper == Helper::Publish) {
    function.setMemoryEffects(writesNothingVisible());
  }
}

llvm::Type* resultOf(llvm::IRBuilder<>& builder, Helper helper) {
  switch (helper) {
    case Helper::Store:
    case Helper::Publish:
    case Helper::Order: return builder.getVoidTy();
    case Helper::AddressOf: return builder.getInt64Ty();
    case Helper::Origin: return builder.getPtrTy();
    default: return builder.getPtrTy(kHeapAddressSpace);
  }
}

// Builds the instructions for one helper call.
class Expander {
 public:
  Expander(llvm::CallInst* call, const VmConfig& vm)
      : call_(call),
        b_(call),
        slotType_(b_.getIntNTy(vm.compressedReferences ? 32 : 64)),
        shift_(vm.compressedReferences ? vm.referenceShift : 0),
        recordStoreStub_(vm.recordStoreStub) {}

  // Null if the helper has no result.
  Value* expand(Helper helper) {
    constexpr auto kOrder = llvm::AtomicOrdering::SequentiallyConsistent;
    Value* first = call_->arg_empty() ? nullptr : call_->getArgOperand(0);
    Value* previous = nullptr;
    bool stores = helper == Helper::Store || helper == Helper::Swap || helper == Helper::Cas;
    bool hasBarrier = stores && call_->getArgOperand(2) != b_.getFalse();
    if (hasBarrier && recordStoreStub_ != 0) compareRanks(first, call_->getArgOperand(1));
    switch (helper) {
      case Helper::Publish:
      case Helper::Order: b_.CreateFence(llvm::AtomicOrdering::AcquireRelease); return nullptr;
      case Helper::AddressOf: return b_.CreatePtrToInt(first, b_.getInt64Ty());
      case Helper::Origin: return llvm::ConstantPointerNull::get(b_.getPtrTy());
      case Helper::ToRef: return emitToRef(b_, call_->getFunctionType(), first);
      case Helper::Load: return decode(unordered(b_.CreateLoad(slotType_, first)));
      case Helper::Store: unordered(b_.CreateStore(encodeArgument(1), first)); break;
      case Helper::Swap:
        previous = b_.CreateAtomicRMW(llvm::AtomicRMWInst::Xchg, first, encodeArgument(1), {}, kOrder);
        break;
      case Helper::Cas:
        previous = b_.CreateAtomicCmpXchg(first, encodeArgument(3), encodeArgument(1), {}, kOrder, kOrder);
        previous = b_.CreateExtractValue(previous, 0);
        break;
    }
    if (hasBarrier && recordStoreStub_ == 0) markCard(first);
    return previous != nullptr ? decode(previous) : nullptr;
  }

 private:
  static Value* unordered(auto* access) {
    access->setAtomic(llvm::AtomicOrdering::Unordered);
    return access;
  }

  Value* decode(Value* bits) {
    return b_.CreateIntToPtr(b_.CreateShl(b_.CreateZExt(bits, b_.getInt64Ty()), shift_), call_->getType());
  }

  Value* encodeArgument(unsigned index) {
    Value* address = b_.CreatePtrToInt(call_->getArgOperand(index), b_.getInt64Ty());
    return b_.CreateTrunc(b_.CreateLShr(address, shift_), slotType_);
  }

  Value* loadRank(Value* address, size_t field) {
    Value* offset = b_.CreateMul(b_.CreateLShr(address, heap::kRegionShift), b_.getInt64(sizeof(heap::RegionRanks)));
    Value* ranks = b_.CreatePtrAdd(b_.CreateIntToPtr(readBarrierTable(b_), b_.getPtrTy()), offset);
    return b_.CreateLoad(b_.getInt8Ty(), b_.CreatePtrAdd(ranks, b_.getInt64(field)));
  }

  void compareRanks(Value* slot, Value* value) {
    slot = b_.CreatePtrToInt(slot, b_.getInt64Ty());
    value = b_.CreatePtrToInt(value, b_.getInt64Ty());
    Value* holderRank = loadRank(slot, offsetof(heap::RegionRanks, asHolder));
    Value* isLower = b_.CreateICmpUGT(holderRank, loadRank(value, offsetof(heap::RegionRanks, asValue)));
    llvm::MDNode* rarely = llvm::MDBuilder(b_.getContext()).createUnlikelyBranchWeights();
    b_.SetInsertPoint(llvm::SplitBlockAndInsertIfThen(isLower, call_->getIterator(), false, rarely));
    emitRecordStore(b_, recordStoreStub_, slot, value);
    b_.SetInsertPoint(call_);
  }

  void markCard(Value* slot) {
    Value* card = b_.CreateLShr(b_.CreatePtrToInt(slot, b_.getInt64Ty()), heap::kCardShift);
    Value* table = b_.CreateIntToPtr(readBarrierTable(b_), b_.getPtrTy());
    b_.CreateStore(b_.getInt8(heap::kDirtyCard), b_.CreatePtrAdd(table, card));
  }

  llvm::CallInst* call_;
  llvm::IRBuilder<> b_;
  llvm::Type* slotType_;
  uint64_t shift_;
  uintptr_t recordStoreStub_;
};

}  // namespace

llvm::CallInst* callHelper(llvm::IRBuilder<>& builder, Helper helper, llvm::ArrayRef<Value*> arguments) {
  llvm::Module* module = builder.GetInsertBlock()->getModule();
  bool takesReference = !arguments.empty() && arguments[0]->getType() == builder.getPtrTy(kHeapAddressSpace);
  std::string name = "helper." + std::to_string(static_cast<int>(helper)) + (takesReference ? ".heap" : ".raw");
  llvm::Function* function = module->getFunction(name);
  if (function == nullptr) {
    llvm::SmallVector<llvm::Type*> parameters;
    for (Value* argument : arguments) parameters.push_back(argument->getType());
    function = llvm::Function::Create(llvm::FunctionType::get(resultOf(builder, helper), parameters, false),
                                      llvm::Function::ExternalLinkage, name, module);
    describeEffects(*function, helper);
  }
  return builder.CreateCall(function, arguments);
}

void exposeTrapReferences(llvm::Module& module) {
  for (llvm::Function& function : module) {
    if (!function.hasFnAttribute(kTrapAttribute)) continue;
    for (llvm::User* user : function.users()) {
      auto* trap = llvm::cast<llvm::CallInst>(user);
      llvm::IRBuilder<> b(trap);
      for (llvm::Use& value : trap->data_ops()) {
        if (value->getType() == b.getPtrTy(kHeapAddressSpace)) value = b.CreatePtrToInt(value, b.getInt64Ty());
      }
    }
  }
}

void expandHelpers(llvm::Module& module, const VmConfig& vm) {
  for (llvm::Function& function : module) {
    if (!function.hasFnAttribute(kHelperAttribute)) continue;
    auto helper = static_cast<Helper>(function.getFnAttributeAsParsedInteger(kHelperAttribute));
    while (!function.use_empty()) {
      auto* call = llvm::cast<llvm::CallInst>(function.user_back());
      if (Value* result = Expander(call, vm).expand(helper)) call->replaceAllUsesWith(result);
      call->eraseFromParent();
    }
  }
}

}  // namespace moka::jit::top_tier
