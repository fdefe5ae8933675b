#include "jit/llvm/reference_homes.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include "jit/llvm/call_map.h"
#include "jit/llvm/heap_helpers.h"
#include "jit/llvm/translator.h"

namespace moka::jit::top_tier {
namespace {

using llvm::BasicBlock;
using llvm::Instruction;
using llvm::Use;
using llvm::Value;

// What it costs to relocate a reference at a call, where a store to its home or a load from there costs 1.
constexpr double kCostOfRelocation = 3;
constexpr size_t kMostHomes = 256;

bool isHeapPointer(const Value* value) {
  return value->getType()->isPointerTy() && value->getType()->getPointerAddressSpace() == kHeapAddressSpace;
}

// Finds the values that point at the start of an object, or are null. A home cannot hold a pointer into an object.
llvm::SmallVector<Value*> findReferences(llvm::Function& function) {
  llvm::SmallVector<Value*> references;
  llvm::SmallSetVector<Value*, 16> others;
  for (llvm::Argument& argument : function.args()) {
    if (isHeapPointer(&argument)) references.push_back(&argument);
  }
  auto isOddConstant = [](Value* value) {
    return isHeapPointer(value) && llvm::isa<llvm::Constant>(value) && !llvm::isa<llvm::ConstantPointerNull>(value);
  };
  for (Instruction& instruction : llvm::instructions(function)) {
    if (!isHeapPointer(&instruction)) continue;
    bool qualifies = llvm::isa<llvm::CallBase, llvm::LoadInst, llvm::PHINode, llvm::SelectInst>(instruction) &&
                     !llvm::isa<llvm::IntrinsicInst>(instruction) &&
                     llvm::none_of(instruction.operands(), isOddConstant);
    references.push_back(&instruction);
    if (!qualifies) others.insert(&instruction);
  }
  for (size_t i = 0; i < others.size(); i++) {
    for (llvm::User* user : others[i]->users()) {
      if (llvm::isa<llvm::PHINode, llvm::SelectInst>(user)) others.insert(user);
    }
  }
  llvm::erase_if(references, [&](Value* value) { return others.contains(value); });
  return references;
}

// Computes the address of a field anew for each access, so that only its object lives across calls.
void repeatFieldAddresses(llvm::Function& function) {
  llvm::SmallVector<Instruction*> addresses;
  for (Instruction& instruction : llvm::instructions(function)) {
    auto* address = llvm::dyn_cast<llvm::GetElementPtrInst>(&instruction);
    if (address != nullptr && isHeapPointer(address) && address->hasAllConstantIndices()) addresses.push_back(address);
  }
  for (Instruction* address : addresses) {
    for (Use& use : llvm::make_early_inc_range(address->uses())) {
      auto* user = llvm::cast<Instruction>(use.getUser());
      if (llvm::isa<llvm::PHINode>(user) || user == address->getNextNode()) continue;
      use = llvm::IRBuilder<>(user).Insert(address->clone());
    }
    if (address->use_empty()) address->eraseFromParent();
  }
}

// A phi reads its operand at the end of the block from which that comes.
Instruction* readerOf(const Use& use) {
  auto* phi = llvm::dyn_cast<llvm::PHINode>(use.getUser());
  return phi != nullptr ? phi->getIncomingBlock(use)->getTerminator() : llvm::cast<Instruction>(use.getUser());
}

bool isInFrameState(const Use& use) {
  return CallMap::isSafepoint(use.getUser()) && llvm::cast<llvm::CallBase>(use.getUser())->isBundleOperand(&use);
}

class Housing {
 public:
  explicit Housing(llvm::Function& function) : function_(function), calls_(function) {}

  void run() {
    llvm::SmallVector<Plan, 0> plans;
    for (Value* reference : findReferences(function_)) {
      if (std::optional<Plan> plan = planFor(reference)) plans.push_back(std::move(*plan));
    }
    for (const Plan& plan : plans) carryOut(plan);
    for (auto& [safepoint, homes] : homesAt_) appendToState(safepoint, homes);
  }

 private:
  struct Home {
    llvm::AllocaInst* slot;
    llvm::BitVector isInUse;  // By the numbers of instructions.
  };

  // A place from which the reference is in a register, with the uses that find it there.
  struct Copy {
    Instruction* before;
    llvm::SmallVector<Use*> uses;
  };

  struct Plan {
    Value* reference;
    llvm::AllocaInst* home;
    llvm::SmallVector<Copy> copies;  // The first is its definition. The others are loads.
  };

  // The first instruction that can see the value. Null for the result of a call whose next block is a join.
  Instruction* firstAfter(Value* value) {
    auto* definition = llvm::dyn_cast<Instruction>(value);
    if (definition == nullptr) return firstInstruction_;
    if (auto* invoke = llvm::dyn_cast<llvm::InvokeInst>(definition)) {
      BasicBlock* next = invoke->getNormalDest();
      return next->getSinglePredecessor() != nullptr && next->phis().empty() ? &next->front() : nullptr;
    }
    return &**definition->getInsertionPointAfterDef();
  }

  // The numbers of the instructions during which the home must hold the reference.
  llvm::BitVector lifeOf(Value* reference, Instruction* start) {
    llvm::BitVector life(calls_.size());
    llvm::SmallVector<std::pair<BasicBlock*, unsigned>> ends;
    for (Use& use : reference->uses()) {
      Instruction* reader = readerOf(use);
      ends.emplace_back(reader->getParent(), calls_.placeOf(reader).number + (isInFrameState(use) ? 1 : 0));
    }
    llvm::SmallPtrSet<BasicBlock*, 16> isLiveThrough;
    while (!ends.empty()) {
      auto [block, end] = ends.pop_back_val();
      bool isFirst = block == start->getParent();
      life.set(isFirst ? calls_.placeOf(start).number : calls_.firstNumberOf(block), end);
      if (isFirst) continue;
      for (BasicBlock* from : llvm::predecessors(block)) {
        if (isLiveThrough.insert(from).second)
          ends.emplace_back(from, calls_.placeOf(from->getTerminator()).number + 1);
      }
    }
    return life;
  }

  // A load for this reader goes before the loops that have no calls.
  Instruction* placeToLoad(Instruction* reader, Instruction* start) {
    Instruction* place = reader;
    for (llvm::Loop* loop = calls_.loops.getLoopFor(reader->getParent()); loop != nullptr && !loop->contains(start);
         loop = loop->getParentLoop()) {
      Instruction* before = calls_.dominators[loop->getHeader()]->getIDom()->getBlock()->getTerminator();
      if (calls_.placeOf(before).stretch != calls_.placeOf(reader).stretch || !precedes(start, before)) break;
      place = before;
    }
    return place;
  }

  bool precedes(const Instruction* first, const Instruction* second) const {
    return calls_.dominators.dominates(first->getParent(), second->getParent()) &&
           calls_.placeOf(first).number <= calls_.placeOf(second).number;
  }

  llvm::SmallVector<Copy> copiesOf(Value* reference, Instruction* start) {
    llvm::SmallVector<Use*> uses;
    for (Use& use : reference->uses()) {
      if (!isInFrameState(use)) uses.push_back(&use);
    }
    auto numberOf = [&](const Use* use) { return calls_.placeOf(readerOf(*use)).number; };
    llvm::stable_sort(uses, [&](const Use* a, const Use* b) { return numberOf(a) < numberOf(b); });
    llvm::SmallVector<Copy> copies = {{start, {}}};
    llvm::DenseMap<unsigned, llvm::SmallVector<size_t>> copiesByStretch = {{calls_.placeOf(start).stretch, {0}}};
    for (Use* use : uses) {
      Instruction* reader = readerOf(*use);
      llvm::SmallVector<size_t>& nearby = copiesByStretch[calls_.placeOf(reader).stretch];
      auto* found = llvm::find_if(nearby, [&](size_t index) { return precedes(copies[index].before, reader); });
      if (found == nearby.end()) {
        found = &nearby.emplace_back(copies.size());
        copies.push_back({placeToLoad(reader, start), {}});
      }
      copies[*found].uses.push_back(use);
    }
    return copies;
  }

  // Returns a slot that is free for this life, and reserves it. Null if there are too many.
  llvm::AllocaInst* findHome(const llvm::BitVector& life, llvm::Type* type) {
    auto* home = llvm::find_if(homes_, [&](const Home& other) { return !other.isInUse.anyCommon(life); });
    if (home == homes_.end()) {
      if (homes_.size() == kMostHomes) return nullptr;
      home = &homes_.emplace_back(Home{llvm::IRBuilder<>(firstInstruction_).CreateAlloca(type), {}});
    }
    home->isInUse |= life;
    return home->slot;
  }

  std::optional<Plan> planFor(Value* reference) {
    Instruction* start = firstAfter(reference);
    if (start == nullptr) return std::nullopt;
    llvm::BitVector life = lifeOf(reference, start);
    llvm::SmallVector<llvm::CallBase*> safepoints = calls_.safepointsAmong(life);
    double gain = 0;
    for (llvm::CallBase* call : llvm::make_filter_range(safepoints, CallMap::isJavaCall))
      gain += kCostOfRelocation * calls_.frequencyOf(call->getParent());
    if (gain == 0) return std::nullopt;
    llvm::SmallVector<Copy> copies = copiesOf(reference, start);
    for (const Copy& copy : copies) gain -= calls_.frequencyOf(copy.before->getParent());
    // A load goes before its instruction, and must not meet the store of the home's next reference there.
    for (const Copy& copy : copies) life.set(calls_.placeOf(copy.before).number);
    llvm::AllocaInst* home = gain > 0 ? findHome(life, reference->getType()) : nullptr;
    if (home == nullptr) return std::nullopt;
    for (llvm::CallBase* call : safepoints) {
      if (!llvm::is_contained(call->getOperandBundle(llvm::LLVMContext::OB_deopt)->Inputs, reference))
        homesAt_[call].push_back(home);
    }
    return Plan{reference, home, std::move(copies)};
  }

  // The accesses are volatile, because LLVM takes a call to leave the memory of its deopt values unchanged. The loads
  // are also atomic, or LLVM would turn a phi of two into one load through a phi of their addresses.
  static void carryOut(const Plan& plan) {
    for (Use& use : llvm::make_early_inc_range(plan.reference->uses())) {
      if (isInFrameState(use)) use = plan.home;
    }
    llvm::IRBuilder<>(plan.copies[0].before).CreateStore(plan.reference, plan.home, true);
    for (const Copy& copy : llvm::drop_begin(plan.copies)) {
      llvm::LoadInst* loaded = llvm::IRBuilder<>(copy.before).CreateLoad(plan.reference->getType(), plan.home, true);
      loaded->setAtomic(llvm::AtomicOrdering::Unordered);
      for (Use* use : copy.uses) *use = loaded;
    }
  }

  static void appendToState(llvm::CallBase* call, llvm::ArrayRef<Value*> homes) {
    llvm::ArrayRef<Use> state = call->getOperandBundle(llvm::LLVMContext::OB_deopt)->Inputs;
    std::vector<Value*> values(state.begin(), state.end());
    llvm::append_range(values, homes);
    llvm::CallBase* longer = llvm::CallBase::Create(call, llvm::OperandBundleDef("deopt", values), call->getIterator());
    longer->copyMetadata(*call);
    call->replaceAllUsesWith(longer);
    call->eraseFromParent();
  }

  llvm::Function& function_;
  CallMap calls_;
  Instruction* firstInstruction_ = &function_.getEntryBlock().front();
  llvm::SmallVector<Home> homes_;
  llvm::MapVector<llvm::CallBase*, llvm::SmallVector<Value*>> homesAt_;  // Those that its frame state does not name.
};

}  // namespace

void giveReferencesHomes(llvm::Module& module) {
  llvm::Function& function = *module.getFunction(kFunctionName);
  auto isJavaCall = [](const Instruction& instruction) { return CallMap::isJavaCall(&instruction); };
  if (llvm::none_of(llvm::instructions(function), isJavaCall)) return;
  llvm::EliminateUnreachableBlocks(function);
  repeatFieldAddresses(function);
  Housing(function).run();
}

bool usesStackAddresses(const llvm::Module& module) {
  auto isAsValue = [](const Use& use) {
    const auto* call = llvm::dyn_cast<llvm::CallBase>(use.getUser());
    return llvm::getLoadStorePointerOperand(use.getUser()) != use && (call == nullptr || !call->isBundleOperand(&use));
  };
  return llvm::any_of(module.getFunction(kFunctionName)->getEntryBlock(), [&](const Instruction& instruction) {
    return llvm::isa<llvm::AllocaInst>(instruction) && llvm::any_of(instruction.uses(), isAsValue);
  });
}

}  // namespace moka::jit::top_tier
