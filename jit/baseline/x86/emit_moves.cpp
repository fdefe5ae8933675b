// Turns operand locations into asmjit's operands, and emits moves between registers, stack slots and constants. A stack
// slot is always written as all 8 bytes.
#include <algorithm>

#include "jit/baseline/x86/emitter.h"

namespace moka::jit::baseline {
namespace {

using Kind = OperandLocation::Kind;

constexpr int32_t kFirstIncomingOffset = 16;  // Past the saved rbp and the return address.

bool isGeneral(const OperandLocation& location) { return location.isRegister() && location.reg() < kXmm0; }
bool holdsImmediate(const OperandLocation& location) {
  return location.kind == Kind::Constant && isImmediate(location.value);
}

}  // namespace

x86::Gp Emitter::general(Register reg, uint32_t size) {
  switch (size) {
    case 1: return x86::gpb_lo(reg);
    case 2: return x86::gpw(reg);
    case 4: return x86::gpd(reg);
    default: return x86::gpq(reg);
  }
}

x86::Mem Emitter::pooled(uint64_t bits, uint32_t size) {
  Label& label = pool_[bits];
  if (!label.isValid()) label = a_.newLabel();
  return x86::ptr(label, 0, size);
}

x86::Mem Emitter::pooledAddress(const Node* address, uint32_t size) {
  return x86::ptr(addressPool_.emplace_back(address, a_.newLabel()).second, 0, size);
}

asmjit::Operand Emitter::registerOrMemory(const OperandLocation& location, uint32_t size) {
  switch (location.kind) {
    case Kind::Slot: return x86::ptr(x86::rbp, code_.slotOffset(location.value), size);
    case Kind::Outgoing: return x86::ptr(x86::rsp, 8 * location.index, size);
    case Kind::Incoming: return x86::ptr(x86::rbp, kFirstIncomingOffset + 8 * location.index, size);
    case Kind::Constant:
      if (location.value->isAddress()) return pooledAddress(location.value, size);
      return location.value->isConst() ? pooled(location.value->asInteger(), size)
                                       : absolute(addresses_.bitsOf(location.value), size);
    default: return isGeneral(location) ? Source(general(location.reg(), size)) : Source(xmm(location.reg()));
  }
}

asmjit::Operand Emitter::registerOrMemory(const MachineInstruction& instruction, size_t operand, uint32_t size) {
  const Operand& used = instruction.operands[operand];
  return used.constraint == Operand::Constraint::Folded ? accessed(instruction) : registerOrMemory(used.location, size);
}

asmjit::Operand Emitter::anyForm(const MachineInstruction& instruction, size_t operand, uint32_t size) {
  const OperandLocation& location = instruction.operands[operand].location;
  return holdsImmediate(location) ? asmjit::Imm(addresses_.bitsOf(location.value))
                                  : registerOrMemory(instruction, operand, size);
}

void Emitter::load(Register to, const OperandLocation& from, uint32_t size) {
  if (from.isRegister() && from.reg() == to) return;
  bool isConst = from.kind == Kind::Constant && isNumber(from.value);
  if (to >= kXmm0) {
    if (isConst && from.value->isConst(0)) {
      a_.xorps(xmm(to), xmm(to));
    } else {
      asmjit::InstId id = isGeneral(from)     ? x86::Inst::kIdMovq
                          : from.isRegister() ? x86::Inst::kIdMovaps
                                              : x86::Inst::kIdMovsd;
      a_.emit(id, xmm(to), registerOrMemory(from, 8));
    }
  } else if (isConst) {
    int64_t bits =
        from.value->type == Type::I32 ? static_cast<uint32_t>(from.value->asInteger()) : addresses_.bitsOf(from.value);
    a_.mov(general(to, bits == static_cast<uint32_t>(bits) ? 4 : 8), bits);
  } else if (from.isRegister() && !isGeneral(from)) {
    a_.movq(general(to, 8), xmm(from.reg()));
  } else {
    a_.emit(x86::Inst::kIdMov, general(to, size), registerOrMemory(from, size));
  }
}

void Emitter::emitMove(const Move& move) {
  if (isGeneral(move.to) && holdsImmediate(move.from) && move.from.value->isConst(0)) {
    a_.xor_(general(move.to.reg(), 4), general(move.to.reg(), 4));
    return;
  }
  if (move.to.isRegister()) return load(move.to.reg(), move.from, 8);
  Source to = registerOrMemory(move.to, 8);
  if (move.from.isRegister()) {
    a_.emit(isGeneral(move.from) ? x86::Inst::kIdMov : x86::Inst::kIdMovsd, to, registerOrMemory(move.from, 8));
  } else if (holdsImmediate(move.from)) {
    a_.emit(x86::Inst::kIdMov, to, asmjit::Imm(addresses_.bitsOf(move.from.value)));
  } else {
    a_.emit(x86::Inst::kIdPush, registerOrMemory(move.from, 8));
    a_.emit(x86::Inst::kIdPop, to);
  }
}

// Emits a parallel move. A single move is emitted once no other still reads its target. When only cycles remain, one is
// broken with an exchange, or by saving a target in xmm15.
void Emitter::emitMoves(std::span<const Move> moves) {
  auto isSame = [&](const OperandLocation& a, const OperandLocation& b) {
    return a.kind == b.kind &&
           (a.kind == Kind::Slot ? code_.of(a.value).slot == code_.of(b.value).slot : a.index == b.index);
  };
  std::vector<Move>& pending = pendingMoves_;
  for (const Move& move : moves) {
    if (!code_.isRedundant(move)) pending.push_back(move);
  }
  while (!pending.empty()) {
    size_t before = pending.size();
    for (size_t i = 0; i < pending.size();) {
      if (std::ranges::any_of(pending, [&](const Move& other) { return isSame(other.from, pending[i].to); })) {
        i++;
        continue;
      }
      emitMove(pending[i]);
      pending[i] = pending.back();
      pending.pop_back();
    }
    if (pending.size() < before) continue;

    const Move first = pending.back();
    bool exchanges = isGeneral(first.to) && isGeneral(first.from);
    if (exchanges) {
      a_.xchg(general(first.to.reg(), 8), general(first.from.reg(), 8));
      pending.pop_back();
    } else {
      load(kXmm15, first.to, 8);
    }
    // Each location of a cycle has exactly one reader left.
    for (Move& move : pending) {
      if (isSame(move.from, first.to)) move.from = exchanges ? first.from : OperandLocation::inRegister(kXmm15);
    }
    std::erase_if(pending, [&](const Move& move) { return isSame(move.from, move.to); });
  }
}

void Emitter::spillAtDefinition(const Node* value, Register reg) {
  if (code_.of(value).spillsAtDefinition) emitMove({OperandLocation::slotOf(value), OperandLocation::inRegister(reg)});
}

}  // namespace moka::jit::baseline
