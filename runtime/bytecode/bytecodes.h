// The instruction set (JVMS 6.5) as one table, and a view of one instruction in a method's code.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string_view>

#include "runtime/base/basic_type.h"

namespace moka {

// A row has the name, the opcode, the length in bytes (0 if it varies), the effect on the stack, and flags.
//
// An effect is "popped:pushed", with one character for each slot and the top of the stack last. I, F and A stand for an
// int, a float and a reference, JJ and DD for a long and a double, and R for a return address. Digits name slots of any
// type that are only copied or moved, as by dup and swap. "?" means that the effect depends on the operands.
// clang-format off
#define MOKA_BYTECODES(X) \
  X(nop,             0x00, 1, ":",           0) \
  X(aconst_null,     0x01, 1, ":A",          0) \
  X(iconst_m1,       0x02, 1, ":I",          0) \
  X(iconst_0,        0x03, 1, ":I",          0) \
  X(iconst_1,        0x04, 1, ":I",          0) \
  X(iconst_2,        0x05, 1, ":I",          0) \
  X(iconst_3,        0x06, 1, ":I",          0) \
  X(iconst_4,        0x07, 1, ":I",          0) \
  X(iconst_5,        0x08, 1, ":I",          0) \
  X(lconst_0,        0x09, 1, ":JJ",         0) \
  X(lconst_1,        0x0a, 1, ":JJ",         0) \
  X(fconst_0,        0x0b, 1, ":F",          0) \
  X(fconst_1,        0x0c, 1, ":F",          0) \
  X(fconst_2,        0x0d, 1, ":F",          0) \
  X(dconst_0,        0x0e, 1, ":DD",         0) \
  X(dconst_1,        0x0f, 1, ":DD",         0) \
  X(bipush,          0x10, 2, ":I",          0) \
  X(sipush,          0x11, 3, ":I",          0) \
  X(ldc,             0x12, 2, "?",           kUsesPool | kCanThrow) \
  X(ldc_w,           0x13, 3, "?",           kUsesPool | kCanThrow) \
  X(ldc2_w,          0x14, 3, "?",           kUsesPool | kCanThrow) \
  X(iload,           0x15, 2, ":I",          kLoadsLocal) \
  X(lload,           0x16, 2, ":JJ",         kLoadsLocal) \
  X(fload,           0x17, 2, ":F",          kLoadsLocal) \
  X(dload,           0x18, 2, ":DD",         kLoadsLocal) \
  X(aload,           0x19, 2, ":A",          kLoadsLocal) \
  X(iload_0,         0x1a, 1, ":I",          kLoadsLocal) \
  X(iload_1,         0x1b, 1, ":I",          kLoadsLocal) \
  X(iload_2,         0x1c, 1, ":I",          kLoadsLocal) \
  X(iload_3,         0x1d, 1, ":I",          kLoadsLocal) \
  X(lload_0,         0x1e, 1, ":JJ",         kLoadsLocal) \
  X(lload_1,         0x1f, 1, ":JJ",         kLoadsLocal) \
  X(lload_2,         0x20, 1, ":JJ",         kLoadsLocal) \
  X(lload_3,         0x21, 1, ":JJ",         kLoadsLocal) \
  X(fload_0,         0x22, 1, ":F",          kLoadsLocal) \
  X(fload_1,         0x23, 1, ":F",          kLoadsLocal) \
  X(fload_2,         0x24, 1, ":F",          kLoadsLocal) \
  X(fload_3,         0x25, 1, ":F",          kLoadsLocal) \
  X(dload_0,         0x26, 1, ":DD",         kLoadsLocal) \
  X(dload_1,         0x27, 1, ":DD",         kLoadsLocal) \
  X(dload_2,         0x28, 1, ":DD",         kLoadsLocal) \
  X(dload_3,         0x29, 1, ":DD",         kLoadsLocal) \
  X(aload_0,         0x2a, 1, ":A",          kLoadsLocal) \
  X(aload_1,         0x2b, 1, ":A",          kLoadsLocal) \
  X(aload_2,         0x2c, 1, ":A",          kLoadsLocal) \
  X(aload_3,         0x2d, 1, ":A",          kLoadsLocal) \
  X(iaload,          0x2e, 1, "AI:I",        kCanThrow) \
  X(laload,          0x2f, 1, "AI:JJ",       kCanThrow) \
  X(faload,          0x30, 1, "AI:F",        kCanThrow) \
  X(daload,          0x31, 1, "AI:DD",       kCanThrow) \
  X(aaload,          0x32, 1, "AI:A",        kCanThrow) \
  X(baload,          0x33, 1, "AI:I",        kCanThrow) \
  X(caload,          0x34, 1, "AI:I",        kCanThrow) \
  X(saload,          0x35, 1, "AI:I",        kCanThrow) \
  X(istore,          0x36, 2, "I:",          kStoresLocal) \
  X(lstore,          0x37, 2, "JJ:",         kStoresLocal) \
  X(fstore,          0x38, 2, "F:",          kStoresLocal) \
  X(dstore,          0x39, 2, "DD:",         kStoresLocal) \
  X(astore,          0x3a, 2, "A:",          kStoresLocal) \
  X(istore_0,        0x3b, 1, "I:",          kStoresLocal) \
  X(istore_1,        0x3c, 1, "I:",          kStoresLocal) \
  X(istore_2,        0x3d, 1, "I:",          kStoresLocal) \
  X(istore_3,        0x3e, 1, "I:",          kStoresLocal) \
  X(lstore_0,        0x3f, 1, "JJ:",         kStoresLocal) \
  X(lstore_1,        0x40, 1, "JJ:",         kStoresLocal) \
  X(lstore_2,        0x41, 1, "JJ:",         kStoresLocal) \
  X(lstore_3,        0x42, 1, "JJ:",         kStoresLocal) \
  X(fstore_0,        0x43, 1, "F:",          kStoresLocal) \
  X(fstore_1,        0x44, 1, "F:",          kStoresLocal) \
  X(fstore_2,        0x45, 1, "F:",          kStoresLocal) \
  X(fstore_3,        0x46, 1, "F:",          kStoresLocal) \
  X(dstore_0,        0x47, 1, "DD:",         kStoresLocal) \
  X(dstore_1,        0x48, 1, "DD:",         kStoresLocal) \
  X(dstore_2,        0x49, 1, "DD:",         kStoresLocal) \
  X(dstore_3,        0x4a, 1, "DD:",         kStoresLocal) \
  X(astore_0,        0x4b, 1, "A:",          kStoresLocal) \
  X(astore_1,        0x4c, 1, "A:",          kStoresLocal) \
  X(astore_2,        0x4d, 1, "A:",          kStoresLocal) \
  X(astore_3,        0x4e, 1, "A:",          kStoresLocal) \
  X(iastore,         0x4f, 1, "AII:",        kCanThrow) \
  X(lastore,         0x50, 1, "AIJJ:",       kCanThrow) \
  X(fastore,         0x51, 1, "AIF:",        kCanThrow) \
  X(dastore,         0x52, 1, "AIDD:",       kCanThrow) \
  X(aastore,         0x53, 1, "AIA:",        kCanThrow) \
  X(bastore,         0x54, 1, "AII:",        kCanThrow) \
  X(castore,         0x55, 1, "AII:",        kCanThrow) \
  X(sastore,         0x56, 1, "AII:",        kCanThrow) \
  X(pop,             0x57, 1, "0:",          0) \
  X(pop2,            0x58, 1, "01:",         0) \
  X(dup,             0x59, 1, "0:00",        0) \
  X(dup_x1,          0x5a, 1, "01:101",      0) \
  X(dup_x2,          0x5b, 1, "012:2012",    0) \
  X(dup2,            0x5c, 1, "01:0101",     0) \
  X(dup2_x1,         0x5d, 1, "012:12012",   0) \
  X(dup2_x2,         0x5e, 1, "0123:230123", 0) \
  X(swap,            0x5f, 1, "01:10",       0) \
  X(iadd,            0x60, 1, "II:I",        0) \
  X(ladd,            0x61, 1, "JJJJ:JJ",     0) \
  X(fadd,            0x62, 1, "FF:F",        0) \
  X(dadd,            0x63, 1, "DDDD:DD",     0) \
  X(isub,            0x64, 1, "II:I",        0) \
  X(lsub,            0x65, 1, "JJJJ:JJ",     0) \
  X(fsub,            0x66, 1, "FF:F",        0) \
  X(dsub,            0x67, 1, "DDDD:DD",     0) \
  X(imul,            0x68, 1, "II:I",        0) \
  X(lmul,            0x69, 1, "JJJJ:JJ",     0) \
  X(fmul,            0x6a, 1, "FF:F",        0) \
  X(dmul,            0x6b, 1, "DDDD:DD",     0) \
  X(idiv,            0x6c, 1, "II:I",        kCanThrow) \
  X(ldiv,            0x6d, 1, "JJJJ:JJ",     kCanThrow) \
  X(fdiv,            0x6e, 1, "FF:F",        0) \
  X(ddiv,            0x6f, 1, "DDDD:DD",     0) \
  X(irem,            0x70, 1, "II:I",        kCanThrow) \
  X(lrem,            0x71, 1, "JJJJ:JJ",     kCanThrow) \
  X(frem,            0x72, 1, "FF:F",        0) \
  X(drem,            0x73, 1, "DDDD:DD",     0) \
  X(ineg,            0x74, 1, "I:I",         0) \
  X(lneg,            0x75, 1, "JJ:JJ",       0) \
  X(fneg,            0x76, 1, "F:F",         0) \
  X(dneg,            0x77, 1, "DD:DD",       0) \
  X(ishl,            0x78, 1, "II:I",        0) \
  X(lshl,            0x79, 1, "JJI:JJ",      0) \
  X(ishr,            0x7a, 1, "II:I",        0) \
  X(lshr,            0x7b, 1, "JJI:JJ",      0) \
  X(iushr,           0x7c, 1, "II:I",        0) \
  X(lushr,           0x7d, 1, "JJI:JJ",      0) \
  X(iand,            0x7e, 1, "II:I",        0) \
  X(land,            0x7f, 1, "JJJJ:JJ",     0) \
  X(ior,             0x80, 1, "II:I",        0) \
  X(lor,             0x81, 1, "JJJJ:JJ",     0) \
  X(ixor,            0x82, 1, "II:I",        0) \
  X(lxor,            0x83, 1, "JJJJ:JJ",     0) \
  X(iinc,            0x84, 3, ":",           kLoadsLocal | kStoresLocal) \
  X(i2l,             0x85, 1, "I:JJ",        0) \
  X(i2f,             0x86, 1, "I:F",         0) \
  X(i2d,             0x87, 1, "I:DD",        0) \
  X(l2i,             0x88, 1, "JJ:I",        0) \
  X(l2f,             0x89, 1, "JJ:F",        0) \
  X(l2d,             0x8a, 1, "JJ:DD",       0) \
  X(f2i,             0x8b, 1, "F:I",         0) \
  X(f2l,             0x8c, 1, "F:JJ",        0) \
  X(f2d,             0x8d, 1, "F:DD",        0) \
  X(d2i,             0x8e, 1, "DD:I",        0) \
  X(d2l,             0x8f, 1, "DD:JJ",       0) \
  X(d2f,             0x90, 1, "DD:F",        0) \
  X(i2b,             0x91, 1, "I:I",         0) \
  X(i2c,             0x92, 1, "I:I",         0) \
  X(i2s,             0x93, 1, "I:I",         0) \
  X(lcmp,            0x94, 1, "JJJJ:I",      0) \
  X(fcmpl,           0x95, 1, "FF:I",        0) \
  X(fcmpg,           0x96, 1, "FF:I",        0) \
  X(dcmpl,           0x97, 1, "DDDD:I",      0) \
  X(dcmpg,           0x98, 1, "DDDD:I",      0) \
  X(ifeq,            0x99, 3, "I:",          kBranch) \
  X(ifne,            0x9a, 3, "I:",          kBranch) \
  X(iflt,            0x9b, 3, "I:",          kBranch) \
  X(ifge,            0x9c, 3, "I:",          kBranch) \
  X(ifgt,            0x9d, 3, "I:",          kBranch) \
  X(ifle,            0x9e, 3, "I:",          kBranch) \
  X(if_icmpeq,       0x9f, 3, "II:",         kBranch) \
  X(if_icmpne,       0xa0, 3, "II:",         kBranch) \
  X(if_icmplt,       0xa1, 3, "II:",         kBranch) \
  X(if_icmpge,       0xa2, 3, "II:",         kBranch) \
  X(if_icmpgt,       0xa3, 3, "II:",         kBranch) \
  X(if_icmple,       0xa4, 3, "II:",         kBranch) \
  X(if_acmpeq,       0xa5, 3, "AA:",         kBranch) \
  X(if_acmpne,       0xa6, 3, "AA:",         kBranch) \
  X(goto_,           0xa7, 3, ":",           kBranch | kNoFallThrough) \
  X(jsr,             0xa8, 3, ":R",          kBranch | kNoFallThrough) \
  X(ret,             0xa9, 2, ":",           kLoadsLocal | kNoFallThrough) \
  X(tableswitch,     0xaa, 0, "I:",          kSwitch | kNoFallThrough) \
  X(lookupswitch,    0xab, 0, "I:",          kSwitch | kNoFallThrough) \
  X(ireturn,         0xac, 1, "I:",          kReturn | kNoFallThrough) \
  X(lreturn,         0xad, 1, "JJ:",         kReturn | kNoFallThrough) \
  X(freturn,         0xae, 1, "F:",          kReturn | kNoFallThrough) \
  X(dreturn,         0xaf, 1, "DD:",         kReturn | kNoFallThrough) \
  X(areturn,         0xb0, 1, "A:",          kReturn | kNoFallThrough) \
  X(return_,         0xb1, 1, ":",           kReturn | kNoFallThrough) \
  X(getstatic,       0xb2, 3, "?",           kField | kUsesPool | kCanThrow) \
  X(putstatic,       0xb3, 3, "?",           kField | kUsesPool | kCanThrow) \
  X(getfield,        0xb4, 3, "?",           kField | kUsesPool | kCanThrow) \
  X(putfield,        0xb5, 3, "?",           kField | kUsesPool | kCanThrow) \
  X(invokevirtual,   0xb6, 3, "?",           kInvoke | kUsesPool | kCanThrow) \
  X(invokespecial,   0xb7, 3, "?",           kInvoke | kUsesPool | kCanThrow) \
  X(invokestatic,    0xb8, 3, "?",           kInvoke | kUsesPool | kCanThrow) \
  X(invokeinterface, 0xb9, 5, "?",           kInvoke | kUsesPool | kCanThrow) \
  X(invokedynamic,   0xba, 5, "?",           kInvoke | kUsesPool | kCanThrow) \
  X(new_,            0xbb, 3, ":A",          kUsesPool | kCanThrow) \
  X(newarray,        0xbc, 2, "I:A",         kCanThrow) \
  X(anewarray,       0xbd, 3, "I:A",         kUsesPool | kCanThrow) \
  X(arraylength,     0xbe, 1, "A:I",         kCanThrow) \
  X(athrow,          0xbf, 1, "A:",          kCanThrow | kNoFallThrough) \
  X(checkcast,       0xc0, 3, "A:A",         kUsesPool | kCanThrow) \
  X(instanceof,      0xc1, 3, "A:I",         kUsesPool | kCanThrow) \
  X(monitorenter,    0xc2, 1, "A:",          kCanThrow) \
  X(monitorexit,     0xc3, 1, "A:",          kCanThrow) \
  X(wide,            0xc4, 0, ":",           0) \
  X(multianewarray,  0xc5, 4, "?",           kUsesPool | kCanThrow) \
  X(ifnull,          0xc6, 3, "A:",          kBranch) \
  X(ifnonnull,       0xc7, 3, "A:",          kBranch) \
  X(goto_w,          0xc8, 5, ":",           kBranch | kNoFallThrough) \
  X(jsr_w,           0xc9, 5, ":R",          kBranch | kNoFallThrough)
// clang-format on

#define X(name, opcode, length, effect, flags) name = (opcode),
enum class Bytecode : uint8_t { MOKA_BYTECODES(X) };
#undef X

inline constexpr int kBytecodeCount = static_cast<int>(Bytecode::jsr_w) + 1;

// One row of the table.
struct BytecodeInfo {
  enum Flag : uint16_t {
    kLoadsLocal = 1 << 0,
    kStoresLocal = 1 << 1,
    kBranch = 1 << 2,  // Has one target: if*, goto and jsr.
    kSwitch = 1 << 3,
    kReturn = 1 << 4,
    kNoFallThrough = 1 << 5,
    kUsesPool = 1 << 6,
    kField = 1 << 7,
    kInvoke = 1 << 8,
    kCanThrow = 1 << 9,
  };

  std::string_view name;
  const char* effect;
  uint16_t flags;
  uint8_t length;
  int8_t pops;  // Both in slots, and -1 if they depend on the operands.
  int8_t pushes;

  constexpr bool has(uint16_t anyOf) const { return (flags & anyOf) != 0; }
  // The part of the effect after the colon. The effect must not be "?".
  constexpr std::string_view pushed() const { return {effect + pops + 1, static_cast<size_t>(pushes)}; }
};

extern const std::array<BytecodeInfo, kBytecodeCount> kBytecodeInfo;

inline const BytecodeInfo& infoOf(Bytecode opcode) { return kBytecodeInfo[static_cast<int>(opcode)]; }
inline std::string_view nameOf(Bytecode opcode) { return infoOf(opcode).name; }

// The element type that the operand of newarray names, or Void if it names none.
constexpr BasicType newArrayType(int operand) {
  return operand >= 4 && operand <= 11 ? basicTypeOf("ZCFDBSIJ"[operand - 4]) : BasicType::Void;
}

// A view of the instruction at one bytecode index (bci). The accessors make no checks, so for code that has not been
// verified, call isWellFormed() first.
class Instruction {
 public:
  Instruction(std::span<const uint8_t> code, int bci) : code_(code), bci_(bci) {}

  // Whether the opcode exists, and the operands lie inside the code.
  bool isWellFormed() const;

  int bci() const { return bci_; }
  bool isWide() const { return static_cast<Bytecode>(u1(0)) == Bytecode::wide; }
  // For a wide instruction, this is the opcode that follows the prefix.
  Bytecode opcode() const { return static_cast<Bytecode>(u1(isWide() ? 1 : 0)); }
  const BytecodeInfo& info() const { return infoOf(opcode()); }
  int length() const {
    int fixed = kBytecodeInfo[u1(0)].length;
    return fixed != 0 ? fixed : static_cast<int>(variableLength());
  }
  int nextBci() const { return bci_ + length(); }

  // The local variable that a load, store, iinc or ret uses, in any of its forms. For iinc and ret the type is Int.
  int localIndex() const;
  BasicType localType() const;
  int increment() const { return isWide() ? s2(4) : s1(2); }

  // The value that iconst_*, bipush or sipush pushes.
  int intConstant() const;
  uint16_t poolIndex() const { return opcode() == Bytecode::ldc ? u1(1) : u2(1); }
  BasicType arrayType() const { return newArrayType(u1(1)); }
  int dimensions() const { return u1(3); }

  // This and the targets of a switch are absolute bcis, and not offsets from the instruction.
  int branchTarget() const { return target(length() == 5 ? s4(1) : s2(1)); }

  // These show a tableswitch and a lookupswitch alike, as a list of cases that is sorted by key.
  int defaultTarget() const { return target(switchWord(0)); }
  int caseCount() const { return isTable() ? switchWord(2) - switchWord(1) + 1 : switchWord(1); }
  int32_t caseKey(int index) const { return isTable() ? switchWord(1) + index : switchWord(2 + 2 * index); }
  int caseTarget(int index) const { return target(switchWord(isTable() ? 3 + index : 3 + 2 * index)); }

  // Big-endian operands, by their offset from the first byte.
  uint8_t u1(int offset) const { return code_[bci_ + offset]; }
  uint16_t u2(int offset) const { return u1(offset) << 8 | u1(offset + 1); }
  int s1(int offset) const { return static_cast<int8_t>(u1(offset)); }
  int s2(int offset) const { return static_cast<int16_t>(u2(offset)); }
  int32_t s4(int offset) const { return static_cast<int32_t>(uint32_t{u2(offset)} << 16 | u2(offset + 2)); }

 private:
  bool isTable() const { return opcode() == Bytecode::tableswitch; }
  // The offset of a switch's operands, which are padded to start at a multiple of 4 in the code.
  int switchStart() const { return alignUp(bci_ + 1, 4) - bci_; }
  int32_t switchWord(int index) const { return s4(switchStart() + 4 * index); }
  int target(int32_t offset) const { return static_cast<int>(int64_t{bci_} + offset); }
  int64_t variableLength() const;

  std::span<const uint8_t> code_;
  int bci_;
};

}  // namespace moka
