// Turns nodes into x86 instructions with operand constraints. Each block is walked backwards, so that an instruction
// can absorb the node just before it: a load becomes its memory operand. A null check before an access needs no
// instruction, because the access faults on null.
#include <algorithm>
#include <utility>

#include "jit/baseline/machine_code.h"
#include "runtime/base/flags.h"

namespace moka::jit::baseline {
namespace {

using Constraint = Operand::Constraint;
using Sharing = MachineInstruction::Sharing;

constexpr int32_t kUnmappedBytes = 4096;  // An access below this address always faults.
constexpr int64_t kMaxUnrolledZeroBytes = 256;
constexpr RegisterSet kPreservedByC = setOf(kRbx) | setOf(kR12) | setOf(kR13);

// Assigns places to arguments, one after another, by the C calling convention. Java calls use the same.
class ArgumentLocations {
 public:
  explicit ArgumentLocations(OperandLocation::Kind stackKind) : stackKind_(stackKind) {}

  OperandLocation next(Type type) {
    constexpr std::array kGeneral{kRdi, kRsi, kRdx, kRcx, kR8, kR9};
    if (isFloat(type) && floats_ < 8) return OperandLocation::inRegister(static_cast<Register>(kXmm0 + floats_++));
    if (!isFloat(type) && generals_ < kGeneral.size()) return OperandLocation::inRegister(kGeneral[generals_++]);
    return {stackKind_, stackCount_++};
  }
  int stackCount() const { return stackCount_; }

 private:
  OperandLocation::Kind stackKind_;
  size_t generals_ = 0;
  int floats_ = 0;
  uint16_t stackCount_ = 0;
};

Register resultRegister(Type type) { return type == Type::Void ? kNoRegister : isFloat(type) ? kXmm0 : kRax; }

// Whether the node is a load that needs no extension or decoding, and so can be another instruction's memory operand.
bool isFullWidthLoad(const Node* node) {
  if (node->op != Op::Load) return false;
  switch (node->access.type) {
    case MemoryType::I32:
    case MemoryType::U32: return node->type == Type::I32;
    case MemoryType::I64: return node->type == Type::I64;
    case MemoryType::F32:
    case MemoryType::F64:
    case MemoryType::RawRef: return true;
    default: return false;
  }
}

// Whether comparing the bytes in memory for equality with the constant gives the same answer as loading them first.
bool comparesInPlace(const Node* load, const Node* constant) {
  if (load->op != Op::Load || !isImmediate(constant) || constant->rawPayload < 0) return false;
  switch (load->access.type) {
    case MemoryType::I8:
    case MemoryType::U8: return constant->isConst() && constant->asInteger() <= INT8_MAX;
    case MemoryType::I32:
    case MemoryType::U32:
    case MemoryType::HeapRef: return true;
    default: return false;
  }
}

bool faultsOnNull(const Node* node, const Node* object) {
  return (node->op == Op::Load || node->op == Op::Store) && node->input(0) == object && !object->isConst() &&
         node->input(1)->isConst(0) && node->access.offset >= 0 && node->access.offset < kUnmappedBytes;
}

class Selector {
 public:
  explicit Selector(MachineCode& code) : code_(code), useCounts_(code.graph.nodeCount()) {}

  void run() {
    ArgumentLocations incoming(OperandLocation::Kind::Incoming);
    for (Type type : code_.graph.parameterTypes) parameters_.push_back(incoming.next(type));
    for (const Block* block : code_.graph.blocks) countUses(*block);
    for (const Block* block : code_.graph.blocks) selectBlock(*block);
  }

 private:
  struct Pending {
    const Node* node;
    const Node* nullCheck;
  };

  void countUses(const Block& block) {
    for (const Node* phi : block.phis) {
      for (const Node* input : phi->inputs) {
        useCounts_[input->id]++;
        const Node*& target = code_.of(input).phi;
        if (input != phi && (target == nullptr || target->block->frequency < block.frequency)) target = phi;
      }
    }
    const FrameState* counted = nullptr;
    for (const Node* node : block.nodes) {
      for (const Node* input : node->inputs) useCounts_[input->id]++;
      if (node->state == nullptr || node->state == counted) continue;
      counted = node->state;
      forEachValue(counted, [&](const Node* value) { useCounts_[value->id] += 2; });
    }
  }

  // Lists the block's nodes in pending_. A null check is left out if the next access will fault on null, and is
  // attached to that access.
  void collectPending(const Block& block) {
    const Node* postponed = nullptr;
    for (auto at = block.nodes.begin(); at != block.nodes.end(); ++at) {
      const Node* node = *at;
      if (node->has(kPure)) {
        pending_.push_back({node, nullptr});
      } else if (node->isNullCheck() &&
                 faultsOnNull(*std::find_if(at + 1, block.nodes.end(), [](Node* later) { return !later->has(kPure); }),
                              node->input(0))) {
        postponed = node;
      } else {
        pending_.push_back({node, std::exchange(postponed, nullptr)});
      }
    }
    // Parameters that arrive in registers come first, so that nothing overwrites those registers before they are bound.
    if (&block == code_.graph.entry()) {
      std::stable_partition(pending_.begin(), pending_.end(), [&](Pending item) {
        return item.node->op == Op::Parameter && parameters_[item.node->get<payload::Index>()].isRegister();
      });
    }
  }

  void selectBlock(const Block& block) {
    collectPending(block);
    instructions_.clear();
    while (!pending_.empty()) {
      current_ = {};
      current_.node = pending_.back().node;
      current_.nullCheck = pending_.back().nullCheck;
      pending_.pop_back();
      operands_.clear();
      select(current_.node);
      if (current_.access != nullptr) useAddress(current_.access);
      current_.clobbers |= setOf(current_.result);
      current_.operands = code_.copyOf(operands_);
      code_.of(&block).hasCall |= current_.isCall();
      instructions_.push_back(current_);
    }
    std::ranges::reverse(instructions_);
    code_.of(&block).instructions = code_.copyOf(instructions_);
  }

  // Whether the current instruction can absorb the node: it comes exactly `back` places earlier, and has no other use.
  bool canAbsorb(const Node* node, size_t back = 1) const {
    return pending_.size() >= back && pending_[pending_.size() - back].node == node && useCounts_[node->id] == 1;
  }

  void absorbPrevious() {
    if (pending_.back().nullCheck != nullptr) current_.nullCheck = pending_.back().nullCheck;
    pending_.pop_back();
  }

  bool canFold(const Node* load) const { return isFullWidthLoad(load) && canAbsorb(load); }

  void use(const Node* value, Constraint constraint) { operands_.push_back({value, constraint}); }

  void useFolded(const Node* load) {
    absorbPrevious();
    current_.access = load;
    use(nullptr, Constraint::Folded);
  }

  void useAnyOrFolded(const Node* value) {
    if (canFold(value)) {
      useFolded(value);
    } else {
      use(value, Constraint::Any);
    }
  }

  void useFixed(const Node* value, OperandLocation location) {
    operands_.push_back({value, Constraint::Fixed, kDead, location});
    if (!location.isRegister()) return;
    current_.clobbers |= setOf(location.reg());
    if (!value->block || !current_.node->block->isCold || value->block->isCold) code_.of(value).hint = location.reg();
  }
  void useFixed(const Node* value, Register reg) { useFixed(value, OperandLocation::inRegister(reg)); }

  // Adds the base and the index of an access as the last two operands. A constant among them goes into the displacement
  // if the sum fits 32 bits.
  void useAddress(const Node* node) {
    const Node* base = node->input(0);
    const Node* index = node->input(1);
    int64_t displacement = node->access.offset;
    auto addToDisplacement = [&](const Node* part, int scale) {
      int64_t sum = isImmediate(part) ? displacement + part->rawPayload * scale : INT64_MAX;
      if (sum != static_cast<int32_t>(sum)) return Constraint::Register;
      displacement = sum;
      return Constraint::RegisterOrImmediate;
    };
    Constraint indexConstraint =
        index->isAddress() ? Constraint::Register : addToDisplacement(index, node->access.scale);
    use(base, addToDisplacement(base, 1));
    use(index, indexConstraint);
  }

  void selectBinary(const Node* node) {
    const Node* left = node->input(0);
    const Node* right = node->input(1);
    if (node->has(kCommutative) && (left->isConst() || (canFold(left) && !isImmediate(right)))) std::swap(left, right);
    use(left, Constraint::Any);
    useAnyOrFolded(right);
    current_.sharing = node->has(kCommutative) ? Sharing::FirstTwo : Sharing::First;
  }

  void selectShift(const Node* node) {
    bool anyCountRegister = hasBmi2_ && node->op != Op::RotateLeft;
    use(node->input(0), Constraint::Any);
    if (node->input(1)->isConst() || anyCountRegister) return use(node->input(1), Constraint::RegisterOrImmediate);
    useFixed(node->input(1), kRcx);
    current_.sharing = Sharing::First;
  }

  void selectComparison(const Node* node) {
    const Node* left = node->input(0);
    const Node* right = node->input(1);
    Cond& cond = current_.cond = node->cond;
    auto swap = [&] {
      std::swap(left, right);
      cond = mirror(cond);
    };
    if (isFloat(left->type)) {
      // After ucomis, the carry flag means "less or unordered". These four conditions cannot be tested with one
      // condition code, but their mirrors can.
      if (cond == Cond::Lt || cond == Cond::Le || cond == Cond::Above || cond == Cond::AboveEq) swap();
      use(left, Constraint::Register);
      return useAnyOrFolded(right);
    }
    bool isEquality = cond == Cond::Eq || cond == Cond::Ne;
    if (left->has(kFloating) && !isNumber(right)) swap();
    if (isEquality && right->isConst(0) && left->op == Op::And && canAbsorb(left)) {
      absorbPrevious();
      current_.fused = left;
      right = left->input(1);
      left = left->input(0);
    }
    if (canFold(right)) swap();
    if (canFold(left) || (isEquality && canAbsorb(left) && comparesInPlace(left, right))) {
      useFolded(left);
      return use(right, Constraint::RegisterOrImmediate);
    }
    use(left, isImmediate(right) && !isNumber(left) ? Constraint::Any : Constraint::Register);
    use(right, Constraint::Any);
  }

  // Tries to select one instruction for a load, an operation and a store to the same place, as in `add [memory],
  // value`.
  bool selectUpdate(const Node* store) {
    const Node* operation = store->input(2);
    Op op = operation->op;
    if (op != Op::Add && op != Op::Sub && op != Op::And && op != Op::Or && op != Op::Xor) return false;
    if (!isInteger(operation->type) || !canAbsorb(operation) || current_.nullCheck != nullptr) return false;
    const Node* load = operation->input(0);
    if (!isFullWidthLoad(load) || !canAbsorb(load, 2) || load->access != store->access ||
        load->input(0) != store->input(0) || load->input(1) != store->input(1)) {
      return false;
    }
    absorbPrevious();
    absorbPrevious();
    current_.fused = operation;
    use(operation->input(1), Constraint::RegisterOrImmediate);
    return true;
  }

  void selectAccess(const Node* node) {
    current_.access = node;
    if (node->op == Op::Load || node->op == Op::AtomicTakeBit) return;
    current_.sharing = Sharing::None;
    current_.needsTemporary = node->access.type == MemoryType::HeapRef;
    if (node->op == Op::Store) {
      if (!selectUpdate(node)) use(node->input(2), Constraint::RegisterOrImmediate);
    } else if (node->op == Op::AtomicCas) {
      useFixed(node->input(2), kRax);
      use(node->input(3), Constraint::Register);
      current_.result = kRax;
    } else {
      use(node->input(2), Constraint::Any);
    }
  }

  void selectCall(const Node* node) {
    std::span<Node* const> arguments = node->inputs;
    if (node->op == Op::Call) {
      useFixed(arguments[0], kR12);
      arguments = arguments.subspan(1);
    }
    ArgumentLocations outgoing(OperandLocation::Kind::Outgoing);
    for (const Node* argument : arguments) useFixed(argument, outgoing.next(argument->type));
    code_.outgoingCount = std::max(code_.outgoingCount, outgoing.stackCount());
    current_.result = resultRegister(node->type);
    current_.clobbers |= node->op == Op::Call       ? kAllRegisters
                         : node->op == Op::CallLeaf ? kAllRegisters & ~kPreservedByC
                                                    : setOf(kRax);
  }

  void selectWideArithmetic(const Node* node) {
    useFixed(node->input(0), kRax);
    use(node->input(1), Constraint::Any);
    current_.clobbers |= setOf(kRdx);
    current_.result = node->op == Op::Div ? kRax : kRdx;
  }

  void selectZeroMemory(const Node* node) {
    const Node* bytes = node->input(1);
    if (bytes->isConst() && bytes->asInteger() <= kMaxUnrolledZeroBytes) {
      use(node->input(0), Constraint::Register);
      return use(bytes, Constraint::Any);
    }
    useFixed(node->input(0), kRdi);
    useFixed(bytes, kRcx);
    current_.clobbers |= setOf(kRax);
  }

  void select(const Node* node) {
    switch (node->op) {
      case Op::Parameter:
        operands_.push_back({nullptr, Constraint::Folded, kDead, parameters_[node->get<payload::Index>()]});
        if (parameters_[node->get<payload::Index>()].isRegister())
          current_.result = parameters_[node->get<payload::Index>()].reg();
        return;
      case Op::Add:
      case Op::Sub:
      case Op::Mul:
      case Op::And:
      case Op::Or:
      case Op::Xor: return selectBinary(node);
      case Op::Div:
        if (isFloat(node->type)) return selectBinary(node);
        return selectWideArithmetic(node);
      case Op::Rem:
      case Op::MulHigh: return selectWideArithmetic(node);
      case Op::Shl:
      case Op::Shr:
      case Op::UShr:
      case Op::RotateLeft: return selectShift(node);
      case Op::Fma:
        use(node->input(2), Constraint::Any);
        use(node->input(0), Constraint::Register);
        use(node->input(1), Constraint::Any);
        current_.sharing = Sharing::First;
        return;
      case Op::Compare:
      case Op::Guard:
      case Op::Branch: return selectComparison(node);
      case Op::Select:
        selectComparison(node);
        use(node->input(2), Constraint::Any);
        return use(node->input(3), Constraint::Any);
      case Op::Load:
      case Op::Store:
      case Op::AtomicCas:
      case Op::AtomicAdd:
      case Op::AtomicTakeBit:
      case Op::AtomicSwap: return selectAccess(node);
      case Op::ZeroMemory: return selectZeroMemory(node);
      case Op::Call:
      case Op::CallRuntime:
      case Op::CallLeaf: return selectCall(node);
      case Op::Increment: return;
      case Op::Countdown: code_.scratchCount = 1; return;
      case Op::ProfileClass:
        current_.clobbers = setOf(kR10) | setOf(kR11);
        return use(node->input(1), Constraint::Register);
      case Op::Return:
        if (!node->inputs.empty()) useFixed(node->input(0), resultRegister(node->input(0)->type));
        return;
      default:
        for (const Node* input : node->inputs) use(input, Constraint::Register);
    }
  }

  MachineCode& code_;
  const bool hasBmi2_ = __builtin_cpu_supports("bmi2") && flags::UseAVX >= 2;
  std::vector<uint32_t> useCounts_;  // By node id. It only tells apart no use, one use and more.
  std::vector<OperandLocation> parameters_;
  std::vector<Pending> pending_;
  std::vector<MachineInstruction> instructions_;
  MachineInstruction current_;
  std::vector<Operand> operands_;
};

}  // namespace

void selectInstructions(MachineCode& code) { Selector(code).run(); }

}  // namespace moka::jit::baseline
