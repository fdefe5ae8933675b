// A dataflow analysis over bytecode, which tracks the locals and stack slots that may hold the argument. The argument
// counts as kept if it is stored, thrown or locked, or passed to a method that keeps it or is not known.
//
// For a question about the content of a field, each load of that field from the argument starts a second analysis,
// which tracks the loaded object.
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

bool isBorrowingNative(const Method& method, bool asksAboutContent) {
  if (asksAboutContent && method.name == "clone") return false;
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
  Flow(ArgumentSummaries& owner, Method& method, Subject subject)
      : owner_(owner), method_(method), subject_(subject), before_(method.codeLength) {}

  // Follows the subject from a slot that holds it before `bci`.
  ArgumentUse run(int bci, int slot) {
    reach(bci, SlotSet{1} << slot);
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
      case getfield:
        if (inTop != 0 && subject_.field != nullptr) followContent(instruction, top - 1);
        break;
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

  // A field with the same name may be another one, which only makes the answer more cautious.
  void followContent(const Instruction& load, int slot) {
    const ConstantPool& pool = method_.pool();
    if (pool.memberName(load.poolIndex()) != subject_.field->name ||
        pool.memberDescriptor(load.poolIndex()) != subject_.field->descriptor)
      return;
    ArgumentUse use = Flow(owner_, method_, {subject_.contentClass}).run(load.nextBci(), slot);
    note(use != ArgumentUse::Borrowed, ArgumentUse::Kept);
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
      ArgumentUse use = link(instruction.bci()) ? owner_.summarizeCall(method_, instruction.bci(), local, subject_)
                                                : ArgumentUse::Kept;
      note(use == ArgumentUse::Kept, use);
      if (use == ArgumentUse::Returned) rest |= SlotSet{1} << bottom;
    }
    return rest;
  }

  bool link(int bci) {
    HandleScope scope(owner_.self_);
    return siteAt(method_, bci).state != SiteState::Unlinked || linkSite(owner_.self_, method_, bci);
  }

  void note(bool happens, ArgumentUse use) {
    if (happens) use_ = std::max(use_, use);
  }

  ArgumentSummaries& owner_;
  Method& method_;
  Subject subject_;
  std::vector<SlotSet> before_;  // By bci.
  std::vector<int> work_;
  ArgumentUse use_ = ArgumentUse::Borrowed;
};

ArgumentUse ArgumentSummaries::summarizeCall(Method& caller, int bci, int local, Subject subject) {
  const Site& site = siteAt(caller, bci);
  facts_.push_back({.kind = Fact::Kind::Site, .index = bci, .method = &caller});
  Class* context = site.method->holder;
  std::vector<Method*> targets;
  if (site.dispatch == Dispatch::Direct) {
    targets = {site.method};
  } else if (local == 0) {
    targets = {subject.klass->isSubtypeOf(context) ? selectMethod(subject.klass, site.method) : nullptr};
  } else if (assumptions_ != nullptr && context->isLinked() && context != classes.Object) {
    std::tie(targets, assumptions_->emplace_back()) = allTargets(context, site.method);
  }
  ArgumentUse use = targets.empty() ? ArgumentUse::Kept : ArgumentUse::Borrowed;
  for (size_t i = 0; i < targets.size() && use != ArgumentUse::Kept; i++)
    use = targets[i] != nullptr ? std::max(use, summarize(targets[i]->current(), local, subject)) : ArgumentUse::Kept;
  return use;
}

ArgumentUse ArgumentSummaries::summarize(Method& method, int local, Subject subject) {
  if (method.kind != MethodKind::Bytecode) {
    if (!isBorrowingNative(method, subject.field != nullptr)) return ArgumentUse::Kept;
    CompilationScope::use(method);  // An agent may give it bytecode.
    return ArgumentUse::Borrowed;
  }
  for (Summary& known : summaries_) {
    if (known.method != &method || known.local != local || known.subject != subject) continue;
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
  summaries_.push_back({&method, local, subject, ArgumentUse::Borrowed, true, false});
  depth_++;
  ArgumentUse use = Flow(*this, method, subject).run(0, local);
  if (use == ArgumentUse::Returned && summaries_[index].wasConsulted) {
    // The recursive calls were assumed not to return the argument, but they do. Analyse the method again.
    summaries_.resize(index + 1);
    summaries_[index].use = use;
    use = std::max(use, Flow(*this, method, subject).run(0, local));
  }
  depth_--;
  // Discard the summaries made meanwhile, which may have assumed that this method only borrows it.
  if (use == ArgumentUse::Kept) summaries_.resize(index + 1);
  summaries_[index].use = use;
  summaries_[index].isOpen = false;
  return use;
}

ArgumentUse ArgumentSummaries::useOf(Method& callee, size_t argument, Subject subject,
                                     std::vector<Assumption>* assumptions) {
  int local = localOfArgument(callee, argument);
  return local < 0 ? ArgumentUse::Kept
                   : answer(assumptions, [&] { return summarize(callee.current(), local, subject); });
}

ArgumentUse ArgumentSummaries::useAt(Method& caller, int bci, size_t argument, Subject subject,
                                     std::vector<Assumption>* assumptions) {
  const Site& site = siteAt(caller, bci);
  if (site.state == SiteState::Unlinked || site.dispatch == Dispatch::Direct) return ArgumentUse::Kept;
  int local = localOfArgument(*site.method, argument);
  return local < 0 ? ArgumentUse::Kept
                   : answer(assumptions, [&] { return summarizeCall(caller, bci, local, subject); });
}

ArgumentUse ArgumentSummaries::answer(std::vector<Assumption>* assumptions,
                                      const std::function<ArgumentUse()>& analyse) {
  RunningScope running(self_);
  QuietScope quiet(self_);
  assumptions_ = assumptions;
  size_t knownSummaries = summaries_.size();
  size_t knownAssumptions = assumptions != nullptr ? assumptions->size() : 0;
  size_t knownFacts = facts_.size();
  ArgumentUse use = analyse();
  if (use == ArgumentUse::Kept) {
    // Kept is always a safe answer, so the assumptions and facts of the way can be dropped, with the summaries that
    // need them.
    auto fresh = summaries_.begin() + static_cast<ptrdiff_t>(knownSummaries);
    summaries_.erase(
        std::remove_if(fresh, summaries_.end(), [](const Summary& it) { return it.use != ArgumentUse::Kept; }),
        summaries_.end());
    if (assumptions != nullptr) assumptions->resize(knownAssumptions);
    facts_.resize(knownFacts);
  }
  return use;
}

}  // namespace moka::jit
