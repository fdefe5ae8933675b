// The templates for constants, locals, the operand stack, arithmetic and conversions.

#include <cmath>

#include "interp/quickening.h"
#include "interp/runtime.h"
#include "interp/x86/generator.h"
#include "runtime/base/remainder.h"
#include "runtime/bytecode/constant_pool.h"
#include "runtime/link/errors.h"

namespace moka::interp {
namespace {

using enum Bytecode;

// In the order of the typed bytecodes: i, l, f, d, a.
constexpr Top kTyped[] = {Top::Word, Top::Long, Top::Float, Top::Double, Top::Word};

// The number of the opcode that comes `distance` places after this one.
int opcodeOf(Bytecode opcode, int distance = 0) { return static_cast<int>(opcode) + distance; }

// Defines the template of a bytecode that has no operand bytes. `in` and `out` are the states of the top cache before
// and after it.
void defineOneByte(Generator& a, int opcode, Top in, Top out, const std::function<void()>& body) {
  a.define(opcode, in, [&] {
    body();
    a.next(out, 1);
  });
}

void loadBigEndian16(Generator& a, Gp to, int offset, bool isSigned) {
  a.movzx(to.r32(), word_ptr(r13, offset));
  a.bswap(to.r32());
  if (isSigned) {
    a.sar(to.r32(), 16);
  } else {
    a.shr(to.r32(), 16);
  }
}

void defineQuickLdc(Generator& a, int opcode, int length) {
  a.define(opcode, Top::Empty, [&] {
    if (length == 2) a.movzx(ecx, byte_ptr(r13, 1));
    if (length == 3) loadBigEndian16(a, rcx, 1, false);
    a.mov(eax, MOKA_FIELD(dword, r12, Method, version));
    a.mov(rax, MOKA_FIELD(qword, rax, ClassVersion, pool));
    if (opcode == kLdcObject || opcode == kLdcWideObject) {
      a.mov(eax, MOKA_FIELD(dword, rax, ConstantPool, results));
      a.mov(eax, dword_ptr(rax, rcx, 2));
      a.mov(rax, qword_ptr(rax));
      return a.next(Top::Word, length);
    }
    Gp value = opcode == kLdcLong ? Gp(rax) : Gp(eax);
    a.mov(rax, MOKA_FIELD(qword, rax, ConstantPool, entries));  // A span begins with its pointer.
    a.mov(eax, dword_ptr(rax, rcx, 2));
    a.mov(value, ptr(rax, 1));
    a.bswap(value);
    // Push it to memory: the same template serves integers and floats, which are cached in different registers.
    a.pushTop(opcode == kLdcLong ? Top::Long : Top::Word);
    a.next(Top::Empty, length);
  });
}

void defineConstants(Generator& a) {
  defineOneByte(a, opcodeOf(nop), Top::Empty, Top::Empty, [] {});
  defineOneByte(a, opcodeOf(aconst_null), Top::Empty, Top::Word, [&] { a.xor_(eax, eax); });
  for (int i = -1; i <= 5; i++) defineOneByte(a, opcodeOf(iconst_0, i), Top::Empty, Top::Word, [&] { a.mov(eax, i); });
  for (int i = 0; i <= 1; i++) defineOneByte(a, opcodeOf(lconst_0, i), Top::Empty, Top::Long, [&] { a.mov(eax, i); });
  for (int i = 0; i <= 4; i++) {
    defineOneByte(a, opcodeOf(fconst_0, i), Top::Empty, i <= 2 ? Top::Float : Top::Double, [&] {
      a.mov(rax, i <= 2 ? std::bit_cast<uint32_t>(static_cast<float>(i)) : std::bit_cast<uint64_t>(i - 3.0));
      a.movq(xmm0, rax);
    });
  }
  a.define(bipush, Top::Empty, [&] {
    a.movsx(eax, byte_ptr(r13, 1));
    a.next(Top::Word, 2);
  });
  a.define(sipush, Top::Empty, [&] {
    loadBigEndian16(a, rax, 1, true);
    a.next(Top::Word, 3);
  });
  for (int opcode : {kLdcWord, kLdcObject}) defineQuickLdc(a, opcode, 2);
  for (int opcode : {kLdcWideWord, kLdcWideObject, kLdcLong}) defineQuickLdc(a, opcode, 3);
  a.define(kLdcOther, Top::Empty, [&] { a.delegate<pushOtherConstant>(); });
}

// The address of the local whose index is the bytecode's operand. Uses rcx.
Mem indexedLocal(Generator& a, bool isWide) {
  if (isWide) loadBigEndian16(a, rcx, 2, false);
  if (!isWide) a.movzx(ecx, byte_ptr(r13, 1));
  a.neg(rcx);
  return ptr(rbp, rcx, 3, Generator::kLocal0);
}

void accessLocal(Generator& a, Top type, bool isStore, Mem local, int length) {
  if (isStore) {
    a.storeTop(type, local);
  } else {
    a.loadTop(type, local);
  }
  a.next(isStore ? Top::Empty : type, length);
}

void increment(Generator& a, bool isWide) {
  if (isWide) loadBigEndian16(a, rdx, 4, true);
  if (!isWide) a.movsx(edx, byte_ptr(r13, 2));
  Mem local = indexedLocal(a, isWide);
  a.add(edx, local);
  a.mov(local, rdx);  // Store all 8 bytes, so that the processor can forward them to the next load of the slot.
  a.next(Top::Empty, isWide ? 6 : 3);
}

void defineLocals(Generator& a) {
  for (bool isStore : {false, true}) {
    for (int t = 0; t < 5; t++) {
      Top in = isStore ? kTyped[t] : Top::Empty;
      a.define(opcodeOf(isStore ? istore : iload, t), in,
               [&] { accessLocal(a, kTyped[t], isStore, indexedLocal(a, false), 2); });
      for (int index = 0; index < 4; index++) {
        a.define(opcodeOf(isStore ? istore_0 : iload_0, 4 * t + index), in,
                 [&] { accessLocal(a, kTyped[t], isStore, ptr(rbp, Generator::kLocal0 - 8 * index), 1); });
      }
    }
  }
  a.define(iinc, Top::Empty, [&] { increment(a, false); });
  a.define(wide, Top::Empty, [&] {
    auto when = [&](int opcode, std::function<void()> body) {
      a.cmp(byte_ptr(r13, 1), opcode);
      a.je(a.outOfLine(std::move(body)));
    };
    when(opcodeOf(iinc), [&a] { increment(a, true); });
    for (int t = 0; t < 5; t++) {
      when(opcodeOf(iload, t), [&a, t] { accessLocal(a, kTyped[t], false, indexedLocal(a, true), 4); });
      when(opcodeOf(istore, t), [&a, t] {
        a.popTop(kTyped[t]);
        accessLocal(a, kTyped[t], true, indexedLocal(a, true), 4);
      });
    }
    a.mov(r13d, indexedLocal(a, true));  // ret
    a.add(r13d, MOKA_FIELD(dword, r12, Method, quickCode));
    a.next(Top::Empty, 0);
  });
}

// The bytecode table says how each of these rearranges the slots.
void defineStack(Generator& a) {
  const Gp slots[] = {rax, rcx, rdx, rsi};
  for (int opcode = opcodeOf(pop); opcode <= opcodeOf(swap); opcode++) {
    const BytecodeInfo& info = kBytecodeInfo[opcode];
    defineOneByte(a, opcode, Top::Empty, Top::Empty, [&] {
      for (int i = info.pops - 1; i >= 0; i--) a.pop(slots[i]);
      for (char slot : info.pushed()) a.push(slots[slot - '0']);
    });
  }
}

// Leaves the left operand in rax and the right one in rcx.
void takeOperands(Generator& a, Top left) {
  a.mov(rcx, rax);
  a.popTop(left);
}

void defineIntegers(Generator& a, bool isLong) {
  Top type = isLong ? Top::Long : Top::Word;
  Gp left = isLong ? Gp(rax) : Gp(eax);
  Gp right = isLong ? Gp(rcx) : Gp(ecx);
  const std::pair<Bytecode, Inst::Id> operations[] = {
      {iadd, Inst::kIdAdd}, {isub, Inst::kIdSub}, {imul, Inst::kIdImul}, {iand, Inst::kIdAnd}, {ior, Inst::kIdOr},
      {ixor, Inst::kIdXor}, {ishl, Inst::kIdShl}, {ishr, Inst::kIdSar},  {iushr, Inst::kIdShr}};
  for (auto operation : operations) {
    bool isShift = operation.first >= ishl && operation.first <= iushr;
    defineOneByte(a, opcodeOf(operation.first, isLong), isShift ? Top::Word : type, type, [&] {
      takeOperands(a, type);
      a.emit(operation.second, left, isShift ? Gp(cl) : right);
    });
  }
  defineOneByte(a, opcodeOf(ineg, isLong), type, type, [&] { a.neg(left); });
  for (Bytecode opcode : {idiv, irem}) {
    defineOneByte(a, opcodeOf(opcode, isLong), type, type, [&] {
      Label done = a.newLabel();
      takeOperands(a, type);
      a.test(right, right);
      a.jz(a.outOfLine([&a] { a.callRuntime<raiseDivisionByZero>(); }));
      a.cmp(right, -1);  // The processor traps on MIN_VALUE / -1.
      a.je(a.outOfLine([&a, opcode, left, done] {
        if (opcode == idiv) {
          a.neg(left);
        } else {
          a.xor_(eax, eax);
        }
        a.jmp(done);
      }));
      if (isLong) {
        a.cqo();
      } else {
        a.cdq();
      }
      a.idiv(right);
      if (opcode == irem) a.mov(rax, rdx);
      a.bind(done);
    });
  }
}

// Gives 1, 0 or -1 for the flags of an unsigned comparison.
void signOfComparison(Generator& a) {
  a.seta(al);
  a.movzx(eax, al);
  a.sbb(eax, 0);
}

void defineFloating(Generator& a, bool isDouble) {
  Top type = isDouble ? Top::Double : Top::Float;
  auto binary = [&](int opcode, Top out, const std::function<void()>& body) {
    defineOneByte(a, opcode, type, out, [&] {
      a.movaps(xmm1, xmm0);
      a.popTop(type);
      body();
    });
  };
  binary(opcodeOf(fadd, isDouble), type, [&] { a.emit(isDouble ? Inst::kIdAddsd : Inst::kIdAddss, xmm0, xmm1); });
  binary(opcodeOf(fsub, isDouble), type, [&] { a.emit(isDouble ? Inst::kIdSubsd : Inst::kIdSubss, xmm0, xmm1); });
  binary(opcodeOf(fmul, isDouble), type, [&] { a.emit(isDouble ? Inst::kIdMulsd : Inst::kIdMulss, xmm0, xmm1); });
  binary(opcodeOf(fdiv, isDouble), type, [&] { a.emit(isDouble ? Inst::kIdDivsd : Inst::kIdDivss, xmm0, xmm1); });
  binary(opcodeOf(frem, isDouble), type, [&] {
    a.mov(rbx, rsp);
    a.and_(rsp, -16);
    if (isDouble) {
      a.callC(doubleRemainder);
    } else {
      a.callC(floatRemainder);
    }
    a.mov(rsp, rbx);
  });
  defineOneByte(a, opcodeOf(fneg, isDouble), type, type, [&] {
    a.movq(rax, xmm0);
    a.btc(rax, isDouble ? 63 : 31);
    a.movq(xmm0, rax);
  });
  // A comparison with NaN sets the carry flag, and so gives -1, as cmpl needs. cmpg compares the other way round and
  // negates the result.
  for (int isGreater : {0, 1}) {
    binary(opcodeOf(isDouble ? dcmpl : fcmpl, isGreater), Top::Word, [&] {
      a.emit(isDouble ? Inst::kIdUcomisd : Inst::kIdUcomiss, xmm(isGreater), xmm(1 - isGreater));
      signOfComparison(a);
      if (isGreater != 0) a.neg(eax);
    });
  }
  for (bool toLong : {false, true}) {
    defineOneByte(a, opcodeOf(isDouble ? d2i : f2i, toLong), type, toLong ? Top::Long : Top::Word, [&] {
      // The processor gives MIN_VALUE for all that does not fit, where Java wants 0 for NaN, and saturation.
      Gp result = toLong ? Gp(rax) : Gp(eax);
      Label done = a.newLabel();
      a.emit(isDouble ? Inst::kIdCvttsd2si : Inst::kIdCvttss2si, result, xmm0);
      a.cmp(result, 1);
      a.jno(done);
      a.xorps(xmm1, xmm1);
      a.emit(isDouble ? Inst::kIdUcomisd : Inst::kIdUcomiss, xmm0, xmm1);
      a.mov(ecx, 0);
      a.cmovp(rax, rcx);
      a.jb(done);
      a.not_(result);
      a.bind(done);
    });
    defineOneByte(a, opcodeOf(toLong ? l2f : i2f, isDouble), toLong ? Top::Long : Top::Word, type, [&] {
      a.xorps(xmm0, xmm0);
      a.emit(isDouble ? Inst::kIdCvtsi2sd : Inst::kIdCvtsi2ss, xmm0, toLong ? Gp(rax) : Gp(eax));
    });
  }
}

void defineConversions(Generator& a) {
  defineOneByte(a, opcodeOf(i2l), Top::Word, Top::Long, [&] { a.movsxd(rax, eax); });
  defineOneByte(a, opcodeOf(l2i), Top::Long, Top::Word, [] {});
  defineOneByte(a, opcodeOf(f2d), Top::Float, Top::Double, [&] { a.cvtss2sd(xmm0, xmm0); });
  defineOneByte(a, opcodeOf(d2f), Top::Double, Top::Float, [&] { a.cvtsd2ss(xmm0, xmm0); });
  defineOneByte(a, opcodeOf(i2b), Top::Word, Top::Word, [&] { a.movsx(eax, al); });
  defineOneByte(a, opcodeOf(i2c), Top::Word, Top::Word, [&] { a.movzx(eax, ax); });
  defineOneByte(a, opcodeOf(i2s), Top::Word, Top::Word, [&] { a.movsx(eax, ax); });
  defineOneByte(a, opcodeOf(lcmp), Top::Long, Top::Word, [&] {
    takeOperands(a, Top::Long);
    a.cmp(rax, rcx);
    a.setg(al);
    a.setl(cl);
    a.sub(al, cl);
    a.movsx(eax, al);
  });
}

}  // namespace

void defineArithmetic(Generator& a) {
  defineConstants(a);
  defineLocals(a);
  defineStack(a);
  for (bool isWide : {false, true}) {
    defineIntegers(a, isWide);
    defineFloating(a, isWide);
  }
  defineConversions(a);
}

}  // namespace moka::interp
