// java.lang.NullPointerException's message: what failed, and which expression was null. It is worked out on demand
// from the bytecode, by following each operand back to the instruction that pushed it.
#include <algorithm>
#include <optional>

#include "runtime/base/flags.h"
#include "runtime/bytecode/bytecodes.h"
#include "runtime/bytecode/constant_pool.h"
#include "runtime/bytecode/descriptor.h"
#include "runtime/library/stack_traces.h"
#include "runtime/library/support.h"

namespace moka::library {
namespace {

using enum Bytecode;

struct StackEffect {
  int pops;
  int pushes;
};

StackEffect effectOf(const Instruction& instruction, const ConstantPool& pool) {
  const BytecodeInfo& info = instruction.info();
  Bytecode opcode = instruction.opcode();
  if (info.pops >= 0) return {info.pops, info.pushes};
  if (opcode == multianewarray) return {instruction.dimensions(), 1};
  if (!info.has(BytecodeInfo::kField | BytecodeInfo::kInvoke)) return {0, opcode == ldc2_w ? 2 : 1};

  std::string_view descriptor = pool.memberDescriptor(instruction.poolIndex());
  int receiver =
      opcode == getstatic || opcode == putstatic || opcode == invokestatic || opcode == invokedynamic ? 0 : 1;
  if (info.has(BytecodeInfo::kInvoke)) {
    return {receiver + MethodDescriptor(descriptor).parameterSlots(),
            slotCount(MethodDescriptor(descriptor).returnType())};
  }
  int slots = slotCount(basicTypeOf(descriptor[0]));
  return opcode == getstatic || opcode == getfield ? StackEffect{receiver, slots} : StackEffect{receiver + slots, 0};
}

// A dataflow analysis that finds, for each instruction, which instruction pushed each slot of the operand stack.
class OperandSources {
 public:
  static constexpr int kUnknown = -1;

  explicit OperandSources(const Method& method) : method_(method), states_(method.codeLength) {
    states_[0] = State();
    for (int i = 0; i < method.handlerCount; i++) states_[method.handler(i).target] = State{{kUnknown}, 0};
    for (bool reachedEarlierCode = true; reachedEarlierCode;) {
      reachedEarlierCode = false;
      for (int bci = 0; bci < method.codeLength; bci = Instruction(method.code(), bci).nextBci()) {
        if (states_[bci]) reachedEarlierCode |= step(Instruction(method.code(), bci));
      }
    }
  }

  // Returns the bci of the instruction that pushed the slot `depth` below the top at `bci`, or kUnknown if paths
  // disagree.
  int sourceOf(int bci, int depth) const {
    if (!states_[bci] || depth >= std::ssize(states_[bci]->stack)) return kUnknown;
    return states_[bci]->stack.rbegin()[depth];
  }

  bool mayBeOverwritten(int bci, int local) const {
    return local >= 64 || (states_[bci]->storedLocals >> local & 1) != 0;
  }

 private:
  struct State {
    std::vector<int> stack;
    uint64_t storedLocals = 0;
  };

  State stateAfter(const Instruction& instruction) const {
    State state = *states_[instruction.bci()];
    const BytecodeInfo& info = instruction.info();
    if (instruction.opcode() == checkcast) return state;
    auto [pops, pushes] = effectOf(instruction, method_.pool());
    if (pops > std::ssize(state.stack)) return state;  // Malformed code.

    std::vector<int> popped(state.stack.end() - pops, state.stack.end());
    state.stack.resize(state.stack.size() - pops);
    bool onlyMoves = instruction.opcode() >= pop && instruction.opcode() <= swap;
    for (int i = 0; i < pushes; i++)
      state.stack.push_back(onlyMoves ? popped[info.pushed()[i] - '0'] : instruction.bci());
    if (info.has(BytecodeInfo::kStoresLocal) && instruction.opcode() != iinc && instruction.localIndex() < 64) {
      state.storedLocals |= uint64_t{isWide(instruction.localType()) ? 3U : 1U} << instruction.localIndex();
    }
    return state;
  }

  // Merges the state after an instruction into its successors. Returns whether that reached an earlier instruction for
  // the first time, in which case another sweep is needed.
  bool step(const Instruction& instruction) {
    State after = stateAfter(instruction);
    bool reachedEarlierCode = false;
    auto flowTo = [&](int target) {
      if (target < 0 || target >= method_.codeLength) return;
      std::optional<State>& state = states_[target];
      if (!state) {
        state = after;
        reachedEarlierCode |= target < instruction.bci();
      }
      state->storedLocals |= after.storedLocals;
      for (size_t i = 0; i < std::min(state->stack.size(), after.stack.size()); i++) {
        if (state->stack[i] != after.stack[i]) state->stack[i] = kUnknown;
      }
    };

    const BytecodeInfo& info = instruction.info();
    if (info.has(BytecodeInfo::kBranch)) flowTo(instruction.branchTarget());
    if (info.has(BytecodeInfo::kSwitch)) {
      flowTo(instruction.defaultTarget());
      for (int i = 0; i < instruction.caseCount(); i++) flowTo(instruction.caseTarget(i));
    }
    if (!info.has(BytecodeInfo::kNoFallThrough)) flowTo(instruction.nextBci());
    return reachedEarlierCode;
  }

  const Method& method_;
  std::vector<std::optional<State>> states_;
};

class NullMessage {
 public:
  explicit NullMessage(const Method& method) : method_(method), pool_(method.pool()), sources_(method) {}

  // Returns the message for an exception at `bci`. It is empty if that instruction dereferences nothing, as when the
  // program made the exception with `new`.
  std::string at(int bci) const {
    Instruction instruction(method_.code(), bci);
    std::string action = actionOf(instruction);
    if (action.empty()) return "";
    int depth = effectOf(instruction, pool_).pops - 1;
    std::string culprit = expression(bci, depth, kMaxNesting);
    if (culprit.empty()) return action;
    bool isCall = Instruction(method_.code(), sources_.sourceOf(bci, depth)).info().has(BytecodeInfo::kInvoke);
    return fmt::format("{} because {}\"{}\" is null", action, isCall ? "the return value of " : "", culprit);
  }

 private:
  static constexpr int kMaxNesting = 5;

  std::string actionOf(const Instruction& instruction) const {
    constexpr const char* kArrays[] = {"int", "long", "float", "double", "object", "byte/boolean", "char", "short"};
    Bytecode opcode = instruction.opcode();
    auto arrayFrom = [&](Bytecode first) { return kArrays[static_cast<int>(opcode) - static_cast<int>(first)]; };
    if (opcode >= iaload && opcode <= saload) return fmt::format("Cannot load from {} array", arrayFrom(iaload));
    if (opcode >= iastore && opcode <= sastore) return fmt::format("Cannot store to {} array", arrayFrom(iastore));
    switch (opcode) {
      case arraylength: return "Cannot read the array length";
      case athrow: return "Cannot throw exception";
      case monitorenter: return "Cannot enter synchronized block";
      case monitorexit: return "Cannot exit synchronized block";
      case getfield: return fmt::format("Cannot read field \"{}\"", pool_.memberName(instruction.poolIndex()));
      case putfield: return fmt::format("Cannot assign field \"{}\"", pool_.memberName(instruction.poolIndex()));
      case invokevirtual:
      case invokespecial:
      case invokeinterface:
        if (pool_.memberName(instruction.poolIndex()) == "<init>") return "";
        return fmt::format("Cannot invoke \"{}\"", methodName(instruction.poolIndex()));
      default: return "";
    }
  }

  // Describes an operand as Java source text, such as `a.b[i]`. Returns an empty string if its origin is unknown.
  std::string expression(int bci, int depth, int nesting) const {
    int source = sources_.sourceOf(bci, depth);
    if (nesting == 0 || source == OperandSources::kUnknown) return "";
    Instruction instruction(method_.code(), source);
    Bytecode opcode = instruction.opcode();
    if (instruction.info().has(BytecodeInfo::kLoadsLocal)) {
      return localName(source, instruction.localIndex(), !sources_.mayBeOverwritten(bci, instruction.localIndex()));
    }
    if ((opcode >= iconst_m1 && opcode <= iconst_5) || opcode == bipush || opcode == sipush) {
      return std::to_string(instruction.intConstant());
    }
    switch (opcode) {
      case aconst_null: return "null";
      case iaload:
      case aaload: {
        auto orDots = [](const std::string& text) { return text.empty() ? "..." : text; };
        return orDots(expression(source, 1, nesting - 1)) + "[" + orDots(expression(source, 0, nesting)) + "]";
      }
      case getstatic: return qualifiedName(instruction.poolIndex());
      case getfield: {
        std::string holder = expression(source, 0, nesting - 1);
        return fmt::format("{}{}{}", holder, holder.empty() ? "" : ".", pool_.memberName(instruction.poolIndex()));
      }
      case invokevirtual:
      case invokespecial:
      case invokestatic:
      case invokeinterface: return methodName(instruction.poolIndex());
      default: return "";
    }
  }

  std::string localName(int bci, int local, bool holdsArgument) const {
    ByteReader table(method_.codeAttribute("LocalVariableTable"));
    for (int count = table.u2(); count > 0; count--) {
      int start = table.u2();
      int end = start + table.u2();
      int name = table.u2();
      table.skip(2);
      if (table.u2() == local && bci >= start && bci <= end && pool_.tag(name) == PoolTag::Utf8)
        return std::string(pool_.utf8(name));
    }
    if (holdsArgument && local == 0 && !method_.isStatic()) return "this";
    int slot = method_.isStatic() ? 0 : 1;
    int position = 1;
    for (std::string_view parameter : MethodDescriptor(method_.descriptor)) {
      if (holdsArgument && slot == local) return fmt::format("<parameter{}>", position);
      slot += slotCount(basicTypeOf(parameter[0]));
      position++;
    }
    return fmt::format("<local{}>", local);
  }

  static std::string abbreviated(std::string type) {
    constexpr std::string_view kPackage = "java.lang.";
    if (type.starts_with("java.lang.Object") || type.starts_with("java.lang.String")) type.erase(0, kPackage.size());
    return type;
  }

  std::string qualifiedName(int member) const {
    std::string holder = dottedName(pool_.text(pool_.classIndex(member)));
    if (holder == "java.lang.Object" || holder == "java.lang.String") holder = abbreviated(holder);
    return fmt::format("{}.{}", holder, pool_.memberName(member));
  }

  std::string methodName(int member) const {
    std::string parameters;
    for (std::string_view parameter : MethodDescriptor(pool_.memberDescriptor(member))) {
      parameters += (parameters.empty() ? "" : ", ") + abbreviated(externalTypeName(parameter));
    }
    return fmt::format("{}({})", qualifiedName(member), parameters);
  }

  const Method& method_;
  const ConstantPool& pool_;
  OperandSources sources_;
};

// Returns the message for the exception's top frame, or an empty string if it cannot be worked out.
std::string describeNull(Object* exception) {
  NoSafepointScope still;
  std::span<const TraceFrame> trace = backtraceOf(exception, still);
  if (trace.empty() || trace[0].followsHidden || trace[0].method->kind != MethodKind::Bytecode) return "";
  return NullMessage(*trace[0].method).at(trace[0].bci);
}

Result<Handle> getExtendedMessage(Thread& self, Handle exception) {
  std::string message = flags::ShowCodeDetailsInExceptionMessages ? describeNull(exception.get()) : "";
  return message.empty() ? Handle() : newString(self, message);
}

}  // namespace

MOKA_EXPORT(JVM_GetExtendedNPEMessage, getExtendedMessage);

}  // namespace moka::library
