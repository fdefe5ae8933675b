#include "jit/llvm/translator.h"

#include <llvm/IR/MDBuilder.h>
#include <llvm/IR/Module.h>

#include <map>
#include <unordered_map>

#include "jit/llvm/arithmetic.h"
#include "jit/llvm/heap_helpers.h"
#include "jit/llvm/positions.h"
#include "jit/llvm/racy_accesses.h"
#include "jit/llvm/symbols.h"
#include "jit/llvm/x86/instructions.h"

namespace moka::jit::top_tier {
namespace {

using llvm::AtomicOrdering;
using llvm::BasicBlock;
using llvm::Value;
using Values = llvm::SmallVector<Value*, 16>;

constexpr uint32_t kWeightScale = 1 << 24;
constexpr int64_t kMaxUnrolledZeroing = 256;

// The trap call of one frame state. `index` selects the guard that failed, and `site` is the call's statepoint id.
struct SharedTrap {
  llvm::PHINode* index;
  size_t site;
};

class Translator {
 public:
  Translator(const Graph& graph, const VmConfig& vm, const BackEndHost& host, llvm::Module& module)
      : graph_(graph),
        vm_(vm),
        host_(host),
        module_(module),
        context_(module.getContext()),

        b_(context_),
        metadata_(context_),
        values_(graph.nodeCount()) {}

  Checked<std::vector<SiteNodes>> run() {
    createFunction();
    addPositionScope(*function_, graph_);
    for (size_t i = 0; i < graph_.blocks.size(); i++) starts_.push_back(newBlock());
    std::vector<BasicBlock*> ends;
    for (const Block* block : graph_.blocks) {
      b_.SetInsertPoint(starts_[block->id]);
      for (const Node* phi : block->phis) values_[phi->id] = b_.CreatePHI(typeOf(phi->type), phi->inputs.size());
      for (const Node* node : block->nodes) values_[node->id] = emit(node);
      if (block->terminator()->onException == OnException::Catch) b_.CreateBr(successor(block, 0));
      ends.push_back(b_.GetInsertBlock());
    }
    for (const Block* block : graph_.blocks) {
      for (const Node* phi : block->phis) {
        for (size_t i = 0; i < phi->inputs.size(); i++) {
          BasicBlock* from = ends[block->predecessors[i]->id];
          b_.SetInsertPoint(from->getTerminator());
          llvm::cast<llvm::PHINode>(values_[phi->id])->addIncoming(input(phi, i), from);
        }
      }
    }
    MOKA_TRY(outcome_);
    return std::move(sites_);
  }

 private:
  void createFunction() {
    llvm::SmallVector<llvm::Type*> parameters;
    for (Type type : graph_.parameterTypes) parameters.push_back(typeOf(type));
    function_ = declare(kFunctionName, llvm::FunctionType::get(typeOf(graph_.returnType), parameters, false));
    function_->setCallingConv(kMethodConvention);
    function_->addFnAttr("frame-pointer", "all");
    for (const char* name : {"no_callee_saved_registers", "no-realign-stack", "no-builtins"})
      function_->addFnAttr(name);
    function_->addFnAttr(llvm::Attribute::NoRedZone);
    // Unsafe may access an absolute address as an offset from null, which LLVM must not take to be undefined.
    function_->addFnAttr(llvm::Attribute::NullPointerIsValid);
    function_->setGC("statepoint-example");
    function_->setPersonalityFn(declare("personality", llvm::FunctionType::get(b_.getInt32Ty(), true)));
  }

  llvm::Function* declare(const std::string& name, llvm::FunctionType* type) {
    llvm::Function* function = llvm::Function::Create(type, llvm::Function::ExternalLinkage, name, module_);
    function->setDSOLocal(true);
    return function;
  }

  BasicBlock* newBlock() { return BasicBlock::Create(context_, "", function_); }
  BasicBlock* successor(const Block* block, size_t index) { return starts_[block->successors[index]->id]; }
  llvm::MDNode* emptyMetadata() { return llvm::MDNode::get(context_, {}); }
  Value* pointerTo(Value* address) { return b_.CreateIntToPtr(address, b_.getPtrTy()); }

  llvm::Type* typeOf(Type type) {
    switch (type) {
      case Type::I32: return b_.getInt32Ty();
      case Type::I64: return b_.getInt64Ty();
      case Type::F32: return b_.getFloatTy();
      case Type::F64: return b_.getDoubleTy();
      case Type::Ref: return b_.getPtrTy(kHeapAddressSpace);
      default: return b_.getVoidTy();
    }
  }

  llvm::Type* typeOf(MemoryType type) {
    switch (type) {
      case MemoryType::I8:
      case MemoryType::U8: return b_.getInt8Ty();
      case MemoryType::I16:
      case MemoryType::U16: return b_.getInt16Ty();
      case MemoryType::I32:
      case MemoryType::U32: return b_.getInt32Ty();
      case MemoryType::I64: return b_.getInt64Ty();
      case MemoryType::F32: return b_.getFloatTy();
      case MemoryType::F64: return b_.getDoubleTy();
      default: return typeOf(Type::Ref);
    }
  }

  static llvm::FunctionType* signature(llvm::Type* result, llvm::ArrayRef<Value*> arguments) {
    llvm::SmallVector<llvm::Type*, 16> parameters;
    for (Value* argument : arguments) parameters.push_back(argument->getType());
    return llvm::FunctionType::get(result, parameters, false);
  }

  Value* input(const Node* node, size_t index) { return valueOf(node->input(index)); }

  Values inputs(const Node* node) {
    Values result;
    for (const Node* value : node->inputs) result.push_back(valueOf(value));
    return result;
  }

  Value* valueOf(const Node* node) {
    llvm::Type* type = typeOf(node->type);
    switch (node->op) {
      case Op::Const:
        if (node->type == Type::Ref) return llvm::Constant::getNullValue(type);
        return b_.CreateBitCast(
            b_.CreateTrunc(b_.getInt64(node->asInteger()), b_.getIntNTy(type->getScalarSizeInBits())), type);
      case Op::Address: return b_.CreatePtrToInt(symbolAt(module_, node->rawPayload), type);
      case Op::Thread: return readThread(b_);
      case Op::Object: {
        // The slot always holds the same object, so the load is invariant. If the object moves, the loaded reference is
        // relocated like any other.
        llvm::LoadInst* load = b_.CreateLoad(type, symbolAt(module_, node->get<payload::RootSlot>()));
        load->setMetadata(llvm::LLVMContext::MD_invariant_load, emptyMetadata());
        return load;
      }
      default: return values_[node->id];
    }
  }

  Value* emit(const Node* node) {
    b_.SetCurrentDebugLocation(locationOf(*function_, graph_, node));
    const Block* block = node->block;
    switch (node->op) {
      case Op::Parameter: return function_->getArg(node->get<payload::Index>());
      case Op::Load:
      case Op::Store: return emitAccess(node);
      case Op::AtomicCas:
      case Op::AtomicAdd:
      case Op::AtomicTakeBit:
      case Op::AtomicSwap: return emitAtomic(node);
      case Op::Fence: return emitFence(node->get<payload::Fence>());
      case Op::ZeroMemory: return emitZeroing(node);
      case Op::ToRef: return callHelper(b_, Helper::ToRef, input(node, 0));
      case Op::AddressOf: return callHelper(b_, Helper::AddressOf, input(node, 0));
      case Op::Guard: return emitGuard(node);
      case Op::EntryCheck:
      case Op::Poll: return emitPoll(node);
      case Op::Call: return emitJavaCall(node);
      case Op::CallRuntime:
        if (calleeAddressOf(*node) == vm_.enterMonitorStub) declareThreadVariable(b_);
        // The call always has a result, which tells LLVM that the stub does not preserve the result register.
        return callStub(node, calleeAddressOf(*node), node->type == Type::Void ? Type::I64 : node->type, inputs(node));
      case Op::CallLeaf: return emitLeafCall(node);
      case Op::Jump: return b_.CreateBr(successor(block, 0));
      case Op::Branch:
        return b_.CreateCondBr(condition(node), successor(block, 0), successor(block, 1),
                               metadata_.createBranchWeights(weightOf(block, 0), weightOf(block, 1)));
      case Op::Switch: return emitSwitch(node);
      case Op::Return: return node->inputs.empty() ? b_.CreateRetVoid() : b_.CreateRet(input(node, 0));
      case Op::Trap: return b_.CreateBr(trapFor(node));
      case Op::Unreachable: return b_.CreateUnreachable();
      default: return emitArithmetic(node);
    }
  }

  Value* condition(const Node* node) {
    using enum llvm::CmpInst::Predicate;
    constexpr llvm::CmpInst::Predicate kIntegers[] = {ICMP_EQ,  ICMP_NE,  ICMP_SLT, ICMP_SGE, ICMP_SLE,
                                                      ICMP_SGT, ICMP_ULT, ICMP_UGE, ICMP_ULE, ICMP_UGT};
    constexpr llvm::CmpInst::Predicate kFloats[] = {FCMP_OEQ, FCMP_UNE, FCMP_OLT, FCMP_OGE, FCMP_OLE,
                                                    FCMP_OGT, FCMP_ULT, FCMP_UGE, FCMP_ULE, FCMP_UGT};
    auto predicate = (isFloat(node->input(0)->type) ? kFloats : kIntegers)[static_cast<int>(node->cond)];
    // Only a pointer below 2 GB is ever compared with an Address. With 32 bits, the load becomes part of the
    // comparison.
    llvm::Type* type = node->input(1)->isAddress() ? b_.getInt32Ty() : typeOf(node->input(0)->type);
    return b_.CreateCmp(predicate, b_.CreateTruncOrBitCast(input(node, 0), type),
                        b_.CreateTruncOrBitCast(input(node, 1), type));
  }

  Value* emitArithmetic(const Node* node) {
    llvm::Type* type = typeOf(node->type);
    if (node->op == Op::Compare) return b_.CreateZExt(condition(node), type);
    if (node->op == Op::Select) return b_.CreateSelect(condition(node), input(node, 2), input(node, 3));
    Value* value = translateArithmetic(b_, *node, type, inputs(node));
    if (value == nullptr) outcome_ = Problem{std::string(info(node->op).name) + " has no place at level 4"};
    return value;
  }

  // Whether this is an access by Unsafe whose base may be an object or null, so that its index is an offset or an
  // absolute address.
  static bool hasBaseOfEitherKind(const Node* node) { return node->input(0)->op == Op::AddressOf; }

  // Whether this is a plain access by Unsafe to an absolute address.
  static bool isInNativeMemory(const Node* node) {
    return node->access.alias == kAliasAny && node->reach() != kAliasAny && node->input(0)->type == Type::I64 &&
           !hasBaseOfEitherKind(node);
  }

  Value* addressOf(const Node* node) {
    const Access& access = node->access;
    Value* index = b_.CreateZExt(input(node, 1), b_.getInt64Ty(), "", true);
    if (hasBaseOfEitherKind(node)) {
      // Compute the address as an integer. LLVM assumes that pointer arithmetic stays within the object that the base
      // points to.
      Value* offset = b_.CreateAdd(b_.CreateMul(index, b_.getInt64(access.scale)), b_.getInt64(access.offset));
      return pointerTo(b_.CreateAdd(input(node, 0), offset));
    }
    bool inObject = node->input(0)->type == Type::Ref;
    // LLVM cannot follow a pointer that is made anew from an integer in each turn of a loop, but it can an offset.
    Value* address = inObject                 ? input(node, 0)
                     : isInNativeMemory(node) ? b_.CreatePtrAdd(callHelper(b_, Helper::Origin, {}), input(node, 0))
                                              : pointerTo(input(node, 0));
    // The index alone may lead past the object if the offset is negative, and Unsafe's may lead anywhere.
    bool staysInObject = inObject && access.offset >= 0 && access.alias != kAliasAny;
    auto flags = staysInObject ? llvm::GEPNoWrapFlags::inBounds() : llvm::GEPNoWrapFlags::none();
    if (!node->input(1)->isConst(0)) address = b_.CreateGEP(b_.getIntNTy(8 * access.scale), address, index, "", flags);
    return b_.CreatePtrAdd(address, b_.getInt64(access.offset), "", flags);
  }

  // Tells LLVM the access's alias class, as type-based alias (TBAA) metadata.
  void tagAlias(llvm::Instruction* instruction, const Node* node) {
    Alias alias = node->reach();
    // LLVM may move an invariant load past a call. A load from the thread must stay, since the frame may be on another
    // thread after the call.
    if (alias == kAliasImmutable && llvm::isa<llvm::LoadInst>(instruction) && node->input(0)->op != Op::Thread)
      instruction->setMetadata(llvm::LLVMContext::MD_invariant_load, emptyMetadata());
    if (alias == kAliasAny || alias == kAliasImmutable) return;
    bool isArray = alias >= kAliasFirstArray && alias < kAliasFirstField;
    std::string name = (isArray ? kArrayAliasPrefix : "") + std::to_string(alias);
    // At level 4 every plain access by Unsafe is known to be inside the heap or outside, so those two cannot overlap.
    if (isInNativeMemory(node)) name += ".native";
    llvm::MDNode* type = metadata_.createTBAAScalarTypeNode(name, metadata_.createTBAARoot("moka"));
    instruction->setMetadata(llvm::LLVMContext::MD_tbaa, metadata_.createTBAAStructTagNode(type, type, 0));
  }

  Value* widen(Value* value, const Node* node) {
    if (!isInteger(node->type)) return value;
    MemoryType type = node->access.type;
    bool isUnsigned = type == MemoryType::U8 || type == MemoryType::U16 || type == MemoryType::U32;
    return b_.CreateIntCast(value, typeOf(node->type), !isUnsigned);
  }

  Value* narrowedInput(const Node* node, size_t index) {
    return b_.CreateTruncOrBitCast(input(node, index), typeOf(node->access.type));
  }

  // Whether another thread may write the place at the same time. It cannot for immutable data, for an object that is
  // not yet a reference, or for the values that an interpreted frame hands over.
  static bool mayRace(const Node* node) {
    const Node* base = node->input(0);
    if (node->reach() != kAliasAny) return node->reach() != kAliasImmutable;
    return base->type == Type::Ref || base->isConst();
  }

  template <typename Instruction>
  Instruction* withOrdering(Instruction* instruction, const Node* node) {
    if (node->access.alias == kAliasAny) instruction->setAlignment(llvm::Align(1));
    // An access through an object's raw address is volatile too, which keeps LLVM from moving it across a safepoint,
    // where the object may move.
    if (node->access.ordering != Ordering::Plain || hasBaseOfEitherKind(node)) {
      instruction->setVolatile(true);
    } else if (mayRace(node)) {
      instruction->setAtomic(AtomicOrdering::Unordered);
    }
    return instruction;
  }

  static bool isLengthOfArray(const Node* node) {
    return node->op == Op::Load && node->access.alias == kAliasImmutable && node->access.type == MemoryType::I32 &&
           node->input(0)->type == Type::Ref;
  }

  // Translates a Load or a Store. An Ordered access stands between two Order fences, which makes it acquiring or
  // releasing.
  Value* emitAccess(const Node* node) {
    const Access& access = node->access;
    bool usesHelper = access.type == MemoryType::HeapRef;
    bool isFenced = access.ordering == Ordering::Ordered || (usesHelper && access.ordering == Ordering::Volatile);
    if (isFenced) emitFence(FenceKind::Order);
    Value* address = addressOf(node);
    llvm::Instruction* instruction = nullptr;
    if (usesHelper) {
      instruction = node->op == Op::Load
                        ? callHelper(b_, Helper::Load, address)
                        : callHelper(b_, Helper::Store, {address, input(node, 2), hasBarrier(node, 2)});
    } else if (node->op == Op::Load) {
      instruction = withOrdering(b_.CreateLoad(typeOf(access.type), address), node);
    } else {
      instruction = withOrdering(b_.CreateStore(narrowedInput(node, 2), address), node);
    }
    tagAlias(instruction, node);
    if (isLengthOfArray(node)) {
      instruction->setMetadata(llvm::LLVMContext::MD_range,
                               metadata_.createRange(llvm::APInt(32, 0), llvm::APInt::getSignedMinValue(32)));
    }
    if (isFenced) emitFence(FenceKind::Order);
    return widen(instruction, node);
  }

  Value* hasBarrier(const Node* node, size_t valueIndex) {
    bool needsNone = vm_.recordStoreStub == 0 && node->input(valueIndex)->isNull();
    return b_.getInt1(!node->access.skipsBarrier && !needsNone);
  }

  Value* emitAtomic(const Node* node) {
    constexpr auto kOrder = AtomicOrdering::SequentiallyConsistent;
    Value* address = addressOf(node);
    if (node->op == Op::AtomicTakeBit)
      return b_.CreateAnd(b_.CreateAtomicRMW(llvm::AtomicRMWInst::And, address, b_.getInt32(~1U), {}, kOrder), 1);
    bool isCas = node->op == Op::AtomicCas;
    if (node->access.type == MemoryType::HeapRef) {
      return isCas ? callHelper(b_, Helper::Cas, {address, input(node, 3), hasBarrier(node, 3), input(node, 2)})
                   : callHelper(b_, Helper::Swap, {address, input(node, 2), hasBarrier(node, 2)});
    }
    Value* operand = narrowedInput(node, 2);
    if (isCas) {
      Value* pair = b_.CreateAtomicCmpXchg(address, operand, narrowedInput(node, 3), {}, kOrder, kOrder);
      return widen(b_.CreateExtractValue(pair, 0), node);
    }
    auto operation = node->op == Op::AtomicAdd ? llvm::AtomicRMWInst::Add : llvm::AtomicRMWInst::Xchg;
    return widen(b_.CreateAtomicRMW(operation, address, operand, {}, kOrder), node);
  }

  Value* emitFence(FenceKind kind) {
    if (kind == FenceKind::Full) b_.CreateFence(AtomicOrdering::SequentiallyConsistent);
    if (kind == FenceKind::SpinWait) emitSpinHint(b_);
    return callHelper(b_, kind == FenceKind::Publish ? Helper::Publish : Helper::Order, {});
  }

  Value* emitZeroing(const Node* node) {
    Value* start = pointerTo(input(node, 0));
    Value* bytes = input(node, 1);
    if (node->input(1)->isConst() && node->input(1)->asInteger() <= kMaxUnrolledZeroing)
      return b_.CreateMemSetInline(start, llvm::Align(8), b_.getInt8(0), bytes);
    return emitZeroingLoop(b_, start, bytes);
  }

  static uint32_t weightOf(const Block* block, size_t index) {
    float share = index < block->probabilities.size() ? block->probabilities[index] : 0.5F;
    return 1 + static_cast<uint32_t>(share * kWeightScale);
  }

  Value* emitSwitch(const Node* node) {
    const Block* block = node->block;
    std::vector<uint32_t> caseCounts(block->successors.size());
    for (uint32_t index : node->table) caseCounts[index]++;
    BasicBlock* outside = newBlock();
    llvm::SwitchInst* instruction = b_.CreateSwitch(input(node, 0), outside, node->table.size());
    llvm::SmallVector<uint32_t> weights = {0};
    for (uint32_t i = 0; i < node->table.size(); i++) {
      instruction->addCase(b_.getInt32(i), successor(block, node->table[i]));
      weights.push_back(1 + weightOf(block, node->table[i]) / caseCounts[node->table[i]]);
    }
    instruction->setMetadata(llvm::LLVMContext::MD_prof, metadata_.createBranchWeights(weights));
    llvm::IRBuilder<>(outside).CreateUnreachable();
    return instruction;
  }

  // Branches on `passes`, and continues building in a new cold block for when it is false. Successor 0 of the returned
  // branch is the usual path.
  llvm::BranchInst* enterSlowPath(Value* passes) {
    BasicBlock* usual = newBlock();
    BasicBlock* slow = newBlock();
    llvm::BranchInst* branch = b_.CreateCondBr(passes, usual, slow, metadata_.createBranchWeights(kWeightScale, 1));
    b_.SetInsertPoint(slow);
    return branch;
  }

  Value* emitGuard(const Node* node) {
    BasicBlock* usual = newBlock();
    llvm::BranchInst* branch =
        b_.CreateCondBr(condition(node), usual, trapFor(node), metadata_.createBranchWeights(kWeightScale, 1));
    if (node->isNullCheck()) branch->setMetadata(llvm::LLVMContext::MD_make_implicit, emptyMetadata());
    b_.SetInsertPoint(usual);
    return branch;
  }

  // Returns the block to which a failed guard branches. All guards with one frame state share a call, whose argument
  // says which of them failed.
  BasicBlock* trapFor(const Node* guard) {
    auto [entry, isNew] = traps_.try_emplace(guard->state);
    SharedTrap& trap = entry->second;
    if (isNew) {
      llvm::IRBuilderBase::InsertPointGuard restore(b_);
      b_.SetInsertPoint(newBlock());
      trap = {b_.CreatePHI(b_.getInt32Ty(), 1), sites_.size()};
      llvm::CallBase* call = callStub(guard, static_cast<int64_t>(vm_.trapStub), Type::Void, {trap.index});
      call->getCalledFunction()->addFnAttr(kTrapAttribute);
      call->setDoesNotReturn();
      call->addFnAttr(llvm::Attribute::Cold);
      b_.CreateUnreachable();
    } else {
      sites_[trap.site].push_back(guard);
    }
    trap.index->addIncoming(b_.getInt32(trap.index->getNumIncomingValues()), b_.GetInsertBlock());
    return trap.index->getParent();
  }

  Value* emitPoll(const Node* node) {
    Value* address = b_.CreatePtrAdd(pointerTo(readThread(b_)), b_.getInt64(vm_.stackLimitOffset));
    Value* limit = b_.CreateLoad(b_.getInt64Ty(), address, true);
    BasicBlock* usual =
        enterSlowPath(node->op == Op::Poll ? b_.CreateIsNotNeg(limit) : b_.CreateICmpUGE(readStackPointer(b_), limit))
            ->getSuccessor(0);
    llvm::CallBase* call = callStub(node, calleeAddressOf(*node), Type::Void, {});
    // Let LLVM move plain loads across the poll. Whatever a safepoint may change is read with volatile loads.
    if (node->op == Op::Poll) call->setMemoryEffects(writesNothingVisible());
    b_.CreateBr(usual);
    b_.SetInsertPoint(usual);
    return call;
  }

  Value* emitJavaCall(const Node* node) {
    Value* method = input(node, 0);
    Values javaArguments;
    for (size_t i = 1; i < node->inputs.size(); i++) javaArguments.push_back(input(node, i));
    Values arguments = javaCallArguments(b_, method, javaArguments);
    Value* cell = b_.CreatePtrAdd(pointerTo(method), b_.getInt64(vm_.compiledEntryOffset));
    Value* entry = b_.CreateLoad(b_.getPtrTy(), cell, true);
    return emitSite(node, {signature(typeOf(node->type), arguments), entry}, kJavaCallConvention, arguments);
  }

  Value* emitLeafCall(const Node* node) {
    Values arguments = inputs(node);
    auto cell = reinterpret_cast<int64_t>(host_.pointerCellFor(node->get<payload::Callee>()));
    llvm::LoadInst* function = b_.CreateLoad(b_.getPtrTy(), symbolAt(module_, cell));
    function->setMetadata(llvm::LLVMContext::MD_invariant_load, emptyMetadata());
    llvm::CallInst* call = b_.CreateCall(signature(typeOf(node->type), arguments), function, arguments);
    call->addFnAttr(llvm::Attribute::get(context_, "gc-leaf-function"));
    call->setDoesNotThrow();
    if (node->access.alias == kAliasImmutable) call->setMemoryEffects(writesNothingVisible());
    return call;
  }

  llvm::CallBase* callStub(const Node* node, int64_t address, Type result, llvm::ArrayRef<Value*> arguments) {
    llvm::FunctionType* type = signature(typeOf(result), arguments);
    llvm::Function*& stub = stubs_[{address, type}];
    if (stub == nullptr) {
      stub = declare(symbolNameOf(address) + "." + std::to_string(stubs_.size()), type);
      stub->setCallingConv(llvm::CallingConv::PreserveAll);
    }
    return emitSite(node, stub, llvm::CallingConv::PreserveAll, arguments);
  }

  // Emits a call that may reach a safepoint. It gets the node's frame state as deopt values, a statepoint id, and a
  // landing pad if the node catches exceptions.
  llvm::CallBase* emitSite(const Node* node, llvm::FunctionCallee callee, llvm::CallingConv::ID convention,
                           llvm::ArrayRef<Value*> arguments) {
    std::vector<Value*> state;
    forEachValue(node->state, [&](const Node* value) {
      if (!value->has(kFloating)) state.push_back(valueOf(value));
    });
    llvm::OperandBundleDef bundle("deopt", std::move(state));
    llvm::CallBase* call = nullptr;
    if (node->onException == OnException::Catch) {
      BasicBlock* returned = newBlock();
      BasicBlock* pad = newBlock();
      call = b_.CreateInvoke(callee, returned, pad, arguments, bundle);
      b_.SetInsertPoint(pad);
      b_.CreateLandingPad(llvm::Type::getTokenTy(context_), 0)->setCleanup(true);
      b_.CreateBr(successor(node->block, 1));
      b_.SetInsertPoint(returned);
    } else {
      call = b_.CreateCall(callee, arguments, bundle);
    }
    call->setCallingConv(convention);
    call->addFnAttr(llvm::Attribute::get(context_, "statepoint-id", std::to_string(sites_.size())));
    call->addFnAttr(llvm::Attribute::NoMerge);
    sites_.push_back({node});
    return call;
  }

  const Graph& graph_;
  const VmConfig& vm_;
  const BackEndHost& host_;
  llvm::Module& module_;
  llvm::LLVMContext& context_;
  Checked<> outcome_;  // Fails if the graph has an op that LLVM is never given.
  llvm::IRBuilder<> b_;
  llvm::MDBuilder metadata_;
  llvm::Function* function_ = nullptr;
  std::vector<Value*> values_;       // By node id.
  std::vector<BasicBlock*> starts_;  // By block id.
  std::vector<SiteNodes> sites_;
  std::unordered_map<const FrameState*, SharedTrap> traps_;
  std::map<std::pair<int64_t, llvm::FunctionType*>, llvm::Function*> stubs_;
};

}  // namespace

Checked<std::vector<SiteNodes>> translate(const Graph& graph, const VmConfig& vm, const BackEndHost& host,
                                          llvm::Module& module) {
  return Translator(graph, vm, host, module).run();
}

}  // namespace moka::jit::top_tier
