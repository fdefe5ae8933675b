// Builds the table of BytecodeInfo at compile time, and decodes the operands whose form varies.
#include "runtime/bytecode/bytecodes.h"

namespace moka {
namespace {

constexpr BytecodeInfo makeInfo(std::string_view name, uint8_t length, std::string_view effect, uint16_t flags) {
  // Names that are C++ keywords, such as `goto`, have an underscore in the table.
  if (name.ends_with('_')) name.remove_suffix(1);
  size_t colon = effect.find(':');
  if (colon == std::string_view::npos) return {name, effect.data(), flags, length, -1, -1};
  return {
      name, effect.data(), flags, length, static_cast<int8_t>(colon), static_cast<int8_t>(effect.size() - colon - 1)};
}

constexpr std::array<BytecodeInfo, kBytecodeCount> makeTable() {
  using enum BytecodeInfo::Flag;
  std::array<BytecodeInfo, kBytecodeCount> table{};
#define X(name, opcode, length, effect, flags) table[opcode] = makeInfo(#name, length, effect, flags);
  MOKA_BYTECODES(X)
#undef X
  return table;
}

constexpr int distance(Bytecode from, Bytecode to) { return static_cast<int>(to) - static_cast<int>(from); }

// The position of a one-byte load or store, such as fload_2, among those of its kind. There are four for each type, so
// the position is type * 4 + the local's index.
int shortFormNumber(Bytecode opcode) {
  return distance(opcode >= Bytecode::istore_0 ? Bytecode::istore_0 : Bytecode::iload_0, opcode);
}

}  // namespace

constinit const std::array<BytecodeInfo, kBytecodeCount> kBytecodeInfo = makeTable();

bool Instruction::isWellFormed() const {
  int64_t available = static_cast<int64_t>(code_.size()) - bci_;
  if (bci_ < 0 || available < 1 || u1(0) >= kBytecodeCount) return false;
  if (int fixed = kBytecodeInfo[u1(0)].length; fixed != 0) return fixed <= available;
  if (isWide()) {
    if (available < 2 || u1(1) >= kBytecodeCount) return false;
    if (!info().has(BytecodeInfo::kLoadsLocal | BytecodeInfo::kStoresLocal) || info().length == 1) return false;
  } else {
    if (switchStart() + (isTable() ? 12 : 8) > available) return false;
    if (isTable() ? switchWord(1) > switchWord(2) : switchWord(1) < 0) return false;
  }
  return variableLength() <= available;
}

int64_t Instruction::variableLength() const {
  if (isWide()) return opcode() == Bytecode::iinc ? 6 : 4;
  int64_t words = isTable() ? 4 + int64_t{switchWord(2)} - switchWord(1) : 2 + 2 * int64_t{switchWord(1)};
  return switchStart() + 4 * words;
}

int Instruction::localIndex() const {
  if (isWide()) return u2(2);
  return info().length == 1 ? shortFormNumber(opcode()) % 4 : u1(1);
}

BasicType Instruction::localType() const {
  Bytecode code = opcode();
  if (code == Bytecode::iinc || code == Bytecode::ret) return BasicType::Int;
  int type = info().length == 1 ? shortFormNumber(code) / 4
                                : distance(code >= Bytecode::istore ? Bytecode::istore : Bytecode::iload, code);
  return basicTypeOf("IJFDL"[type]);
}

int Instruction::intConstant() const {
  switch (opcode()) {
    case Bytecode::bipush: return s1(1);
    case Bytecode::sipush: return s2(1);
    default: return distance(Bytecode::iconst_0, opcode());
  }
}

}  // namespace moka
