// A dataflow analysis over bytecode, which tracks the locals and stack slots that may hold the argument. The argument
// counts as kept if it is stored, thrown or locked, or passed to a method that keeps it or is not known.
#include "jit/frontend/argument_summaries.h"

#include <algorithm>

#include "jit/frontend/bytecode_walks.h"
#include "runtime/bytecode/bytecodes.h"
#include "runtime/bytecode/constant_pool.h"
#include "runtime/bytecode/descriptor.h"
#include "runtime/bytecode/slot_liveness.h"
#include "runtime/code/code_references.h"
#include "runtime/code/dispatch_tables.h"
#include "runtime/link/loader.h"
#include "runtime/link/site.h"
#include "runtime/object/well_known.h"
#include "runtime/thread/safepoint.h"

namespace moka::jit {
namespace {

constexpr int kMaxSteps = 10'000;  // In bytecodes, for a whole compilation.
constexpr int kMaxDepth = 12;
constexpr int kMaxSlots = 63;

// Bit i: slot i may hold the argument.
using SlotSet = uint64_t;

constexpr SlotSet slotsBelow(int slot) { return (SlotSet{1} << slot) - 1; }

bool isBorrowingNative(const Method& method) {
  if (method.holder == classes.System) return method.name == "arraycopy" || method.name == "identityHashCode";
  return method.holder == classes.Object &&
         (method.isConstructor() || method.name == "getClass" || method.name == "hashCode" || method.name == "clone");
}

int localOfArgument(const Method& method, size_t argument) {
  int local = 0;
  if (!method.isStatic() && argument-- == 0) return 0;
  for (std::string_view parameter : MethodDescriptor(method.descriptor)) {
    if (argument-- == 0) return local + (method.isStatic() ? 0 : 1);
    local += slotCount(basicTypeOf(parameter[0]));
  }
  return -1;
}

}  // namespace

class ArgumentSummaries::Flow {
 public:
  Flow(ArgumentSummaries& owner, Method& method, Class* klass)
      : owner_(owner), method_(method), klass_(klass), before_(method.codeLength) {}

  ArgumentUse run(int local) {
    reach(0, SlotSet{1} << local);
    while (!work_.empty() && use_ != ArgumentUse::Kept) {
      if (++owner_.steps_ > kMaxSteps) return ArgumentUse::Kept;
      Instruction instruction(method_.code(), work_.back());
      work_.pop_back();
      visit(instruction);
    }
    return use_;
  }

 private:
  // Merges the slots into those known before `bci`, and queues that bytecode if this adds any. So a path on which no
  // slot holds the argument is not followed.
  void reach(int bci, SlotSet slots) {
    if ((slots & ~before_[bci]) == 0) return;
    before_[bci] |= slots;
    work_.push_back(bci);
  }

  void visit(const Instruction& instruction) {
    int bci = instruction.bci();
    for (int i = 0; i < method_.handlerCount; i++) {
      ExceptionHandler handler = method_.handler(i);
      if (handler.start <= bci && bci < handler.end)
        reach(handler.target, before_[bci] & slotsBelow(method_.maxLocals));
    }
    const BytecodeInfo& info = instruction.info();
    SlotSet after = execute(instruction, before_[bci], method_.maxLocals + method_.liveness().at(bci).stackDepth());
    forEachTarget(instruction, [&](int target) { reach(target, after); });
    if (!info.has(BytecodeInfo::kSwitch | BytecodeInfo::kNoFallThrough)) reach(instruction.nextBci(), after);
  }

  // Returns the slots that may hold the argument after the instruction. `top` is the first free slot before it.
  SlotSet execute(const Instruction& instruction, SlotSet slots, int top) {
    using enum Bytecode;
    const BytecodeInfo& info = instruction.info();
    if (info.has(BytecodeInfo::kInvoke)) return invoke(instruction, slots, top);
    SlotSet inTop = top > method_.maxLocals ? slots >> (top - 1) & 1 : 0;
    int bottom = top - (info.has(BytecodeInfo::kField) ? popsOfField(instruction) : std::max<int>(info.pops, 0));
    SlotSet rest = slots & slotsBelow(bottom);
    if (info.has(BytecodeInfo::kLoadsLocal)) return slots | (slots >> instruction.localIndex() & 1) << top;
    if (info.has(BytecodeInfo::kStoresLocal)) {
      return (rest & ~(slotsBelow(info.pops) << instruction.localIndex())) | inTop << instruction.localIndex();
    }
    switch (instruction.opcode()) {
      case checkcast: return slots;
      case dup ... swap:
        for (int slot = bottom; char source : info.pushed()) rest |= (slots >> (bottom + source - '0') & 1) << slot++;
        return rest;
      case areturn: note(inTop != 0, ArgumentUse::Returned); break;
      case putfield:
      case putstatic:
      case aastore:
      case athrow:
      case monitorenter:
      case monitorexit: note(inTop != 0, ArgumentUse::Kept); break;
      default: break;
    }
    return rest;
  }

  int popsOfField(const Instruction& instruction) const {
    Bytecode opcode = instruction.opcode();
    int valueSlots = slotCount(basicTypeOf(method_.pool().memberDescriptor(instruction.poolIndex())[0]));
    return (opcode == Bytecode::getfield || opcode == Bytecode::putfield ? 1 : 0) +
           (opcode == Bytecode::putfield || opcode == Bytecode::putstatic ? valueSlots : 0);
  }

  SlotSet invoke(const Instruction& instruction, SlotSet slots, int top) {
    Bytecode opcode = instruction.opcode();
    int bottom = top - (opcode == Bytecode::invokestatic || opcode == Bytecode::invokedynamic ? 0 : 1);
    for (std::string_view parameter : MethodDescriptor(method_.pool().memberDescriptor(instruction.poolIndex()))) {
      bottom -= slotCount(basicTypeOf(parameter[0]));
    }
    SlotSet rest = slots & slotsBelow(bottom);
    for (SlotSet passed = slots >> bottom; passed != 0; passed &= passed - 1) {
      int local = std::countr_zero(passed);
      Method* target = targetAt(instruction.bci(), local);
      ArgumentUse use = target != nullptr ? owner_.summarize(target->current(), local, klass_) : ArgumentUse::Kept;
      note(use == ArgumentUse::Kept, use);
      if (use == ArgumentUse::Returned) rest |= SlotSet{1} << bottom;
    }
    return rest;
  }

  // The only method that the call at `bci` can reach when it passes the argument in `local`, or null if that is not
  // known.
  Method* targetAt(int bci, int local) {
    Site& site = siteAt(method_, bci);
    HandleScope scope(owner_.self_);
    if (site.state == SiteState::Unlinked && !linkSite(owner_.self_, method_, bci)) return nullptr;
    if (site.dispatch == Dispatch::Direct) return site.method;
    if (local == 0) return klass_->isSubtypeOf(site.method->holder) ? selectMethod(klass_, site.method) : nullptr;
    Class* context = site.method->holder;
    Method* target = owner_.assumptions_ != nullptr && context->isLinked() && context != classes.Object
                         ? uniqueTarget(context, site.method)
                         : nullptr;
    if (target != nullptr) {
      owner_.assumptions_->push_back(
          {.kind = Assumption::Kind::UniqueTarget, .context = context, .method = site.method, .target = target});
    }
    return target;
  }

  void note(bool happens, ArgumentUse use) {
    if (happens) use_ = std::max(use_, use);
  }

  ArgumentSummaries& owner_;
  Method& method_;
  Class* klass_;
  std::vector<SlotSet> before_;  // By bci.
  std::vector<int> work_;
  ArgumentUse use_ = ArgumentUse::Borrowed;
};

ArgumentUse ArgumentSummaries::summarize(Method& method, int local, Class* klass) {
  if (method.kind != MethodKind::Bytecode) return isBorrowingNative(method) ? ArgumentUse::Borrowed : ArgumentUse::Kept;
  for (Summary& known : summaries_) {
    if (known.method != &method || known.local != local || known.klass != klass) continue;
    known.wasConsulted |= known.isOpen;
    return known.use;
  }
  if (showsContextToVm(method) || method.reasonsToInterpret > 0) return ArgumentUse::Kept;
  bool locksIt = method.isSynchronized() && !method.isStatic() && local == 0;
  if (locksIt || depth_ == kMaxDepth || !method.holder->isLinked() || method.maxLocals + method.maxStack >= kMaxSlots ||
      method.liveness().hasSubroutines()) {
    return ArgumentUse::Kept;
  }
  CompilationScope::use(method);
  prepareMethod(method);
  size_t index = summaries_.size();
  summaries_.push_back({&method, local, klass, ArgumentUse::Borrowed, true, false});
  depth_++;
  ArgumentUse use = Flow(*this, method, klass).run(local);
  if (use == ArgumentUse::Returned && summaries_[index].wasConsulted) {
    // The recursive calls were assumed not to return the argument, but they do. Analyse the method again.
    summaries_.resize(index + 1);
    summaries_[index].use = use;
    use = std::max(use, Flow(*this, method, klass).run(local));
  }
  depth_--;
  // Discard the summaries made meanwhile, which may have assumed that this method only borrows it.
  if (use == ArgumentUse::Kept) summaries_.resize(index + 1);
  summaries_[index].use = use;
  summaries_[index].isOpen = false;
  return use;
}

ArgumentUse ArgumentSummaries::useOf(Method& callee, size_t argument, Class* klass,
                                     std::vector<Assumption>* assumptions) {
  int local = localOfArgument(callee, argument);
  if (local < 0) return ArgumentUse::Kept;
  RunningScope running(self_);
  QuietScope quiet(self_);
  assumptions_ = assumptions;
  size_t knownSummaries = summaries_.size();
  size_t knownAssumptions = assumptions != nullptr ? assumptions->size() : 0;
  ArgumentUse use = summarize(callee.current(), local, klass);
  if (use == ArgumentUse::Kept) {
    // Kept is always a safe answer, so the assumptions made on the way can be dropped.
    MOKA_CHECK(summaries_.size() <= knownSummaries + 1);
    if (assumptions != nullptr) assumptions->resize(knownAssumptions);
  }
  return use;
}

}  // namespace moka::jit
