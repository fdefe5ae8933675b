// Constants, locals, the operand stack, arithmetic and conversions.

#include <cmath>

#include "interp/quickening.h"
#include "interp/runtime.h"
#include "interp/x86/generator.h"
#include "runtime/bytecode/constant_pool.h"
#include "runtime/link/errors.h"

namespace moka::interp {
namespace {

using enum Bytecode;

// In the order of the typed bytecodes: i, l, f, d, a.
constexpr Top kTyped[] = {Top::Word, Top::Long, Top::Float, Top::Double, Top::Word};

int plus(Bytecode opcode, int distance) { return static_cast<int>(opcode) + distance; }

// A one-byte template.
void simple(Generator& a, int opcode, Top in, Top out, const std::function<void()>& body) {
  a.define(opcode, in, [&] {
    body();
    a.next(out, 1);
  });
}

void loadBigEndian16(Generator& a, Gp to, int offset, bool isSigned) {
  a.movzx(to.r32(), word_ptr(r13, offset));
  a.bswap(to.r32());
  isSigned ? a.sar(to.r32(), 16) : a.shr(to.r32(), 16);
}

void defineQuickLdc(Generator& a, int opcode, int length) {
  a.define(opcode, Top::Empty, [&] {
    if (length == 2) a.movzx(ecx, byte_ptr(r13, 1));
    if (length == 3) loadBigEndian16(a, rcx, 1, false);
    a.mov(eax, MOKA_FIELD(dword, r12, Method, holder));
    a.mov(rax, MOKA_FIELD(qword, rax, Class, pool));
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
    a.pushTop(opcode == kLdcLong ? Top::Long : Top::Word);  // The template does not know if it is floating.
    a.next(Top::Empty, length);
  });
}

void defineConstants(Generator& a) {
  simple(a, plus(nop, 0), Top::Empty, Top::Empty, [] {});
  simple(a, plus(aconst_null, 0), Top::Empty, Top::Word, [&] { a.xor_(eax, eax); });
  for (int i = -1; i <= 5; i++) simple(a, plus(iconst_0, i), Top::Empty, Top::Word, [&] { a.mov(eax, i); });
  for (int i = 0; i <= 1; i++) simple(a, plus(lconst_0, i), Top::Empty, Top::Long, [&] { a.mov(eax, i); });
  for (int i = 0; i <= 4; i++) {
    simple(a, plus(fconst_0, i), Top::Empty, i <= 2 ? Top::Float : Top::Double, [&] {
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

Mem indexedLocal(Generator& a, bool isWide) {
  if (isWide) loadBigEndian16(a, rcx, 2, false);
  if (!isWide) a.movzx(ecx, byte_ptr(r13, 1));
  a.neg(rcx);
  return ptr(rbp, rcx, 3, Generator::kLocal0);
}

void accessLocal(Generator& a, Top type, bool isStore, Mem local, int length) {
  isStore ? a.storeTop(type, local) : a.loadTop(type, local);
  a.next(isStore ? Top::Empty : type, length);
}

void increment(Generator& a, bool isWide) {
  if (isWide) loadBigEndian16(a, rdx, 4, true);
  if (!isWide) a.movsx(edx, byte_ptr(r13, 2));
  Mem local = indexedLocal(a, isWide);
  a.add(edx, local);
  a.mov(local, rdx);  // All of the slot, so that the next load is forwarded.
  a.next(Top::Empty, isWide ? 6 : 3);
}

void defineLocals(Generator& a) {
  for (bool isStore : {false, true}) {
    for (int t = 0; t < 5; t++) {
      Top in = isStore ? kTyped[t] : Top::Empty;
      a.define(plus(isStore ? istore : iload, t), in,
               [&] { accessLocal(a, kTyped[t], isStore, indexedLocal(a, false), 2); });
      for (int index = 0; index < 4; index++) {
        a.define(plus(isStore ? istore_0 : iload_0, 4 * t + index), in,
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
    when(plus(iinc, 0), [&a] { increment(a, true); });
    for (int t = 0; t < 5; t++) {
      when(plus(iload, t), [&a, t] { accessLocal(a, kTyped[t], false, indexedLocal(a, true), 4); });
      when(plus(istore, t), [&a, t] {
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
  for (int opcode = plus(pop, 0); opcode <= plus(swap, 0); opcode++) {
    const BytecodeInfo& info = kBytecodeInfo[opcode];
    simple(a, opcode, Top::Empty, Top::Empty, [&] {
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
    simple(a, plus(operation.first, isLong), isShift ? Top::Word : type, type, [&] {
      takeOperands(a, type);
      a.emit(operation.second, left, isShift ? Gp(cl) : right);
    });
  }
  simple(a, plus(ineg, isLong), type, type, [&] { a.neg(left); });
  for (Bytecode opcode : {idiv, irem}) {
    simple(a, plus(opcode, isLong), type, type, [&] {
      Label done = a.newLabel();
      takeOperands(a, type);
      a.test(right, right);
      a.jz(a.outOfLine([&a] { a.callRuntime<raiseDivisionByZero>(); }));
      a.cmp(right, -1);  // The processor traps on MIN_VALUE / -1.
      a.je(a.outOfLine([&a, opcode, left, done] {
        opcode == idiv ? a.neg(left) : a.xor_(eax, eax);
        a.jmp(done);
      }));
      isLong ? a.cqo() : a.cdq();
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
    simple(a, opcode, type, out, [&] {
      a.movaps(xmm1, xmm0);
      a.popTop(type);
      body();
    });
  };
  binary(plus(fadd, isDouble), type, [&] { isDouble ? a.addsd(xmm0, xmm1) : a.addss(xmm0, xmm1); });
  binary(plus(fsub, isDouble), type, [&] { isDouble ? a.subsd(xmm0, xmm1) : a.subss(xmm0, xmm1); });
  binary(plus(fmul, isDouble), type, [&] { isDouble ? a.mulsd(xmm0, xmm1) : a.mulss(xmm0, xmm1); });
  binary(plus(fdiv, isDouble), type, [&] { isDouble ? a.divsd(xmm0, xmm1) : a.divss(xmm0, xmm1); });
  binary(plus(frem, isDouble), type, [&] {
    a.mov(rbx, rsp);
    a.and_(rsp, -16);
    isDouble ? a.callC<double(double, double)>(std::fmod) : a.callC(::fmodf);
    a.mov(rsp, rbx);
  });
  simple(a, plus(fneg, isDouble), type, type, [&] {
    a.movq(rax, xmm0);
    a.btc(rax, isDouble ? 63 : 31);
    a.movq(xmm0, rax);
  });
  // Unordered sets the carry, so it counts as less; cmpg compares the other way round and negates.
  for (int isGreater : {0, 1}) {
    binary(plus(isDouble ? dcmpl : fcmpl, isGreater), Top::Word, [&] {
      a.emit(isDouble ? Inst::kIdUcomisd : Inst::kIdUcomiss, xmm(isGreater), xmm(1 - isGreater));
      signOfComparison(a);
      if (isGreater != 0) a.neg(eax);
    });
  }
  for (bool toLong : {false, true}) {
    simple(a, plus(isDouble ? d2i : f2i, toLong), type, toLong ? Top::Long : Top::Word, [&] {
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
    simple(a, plus(toLong ? l2f : i2f, isDouble), toLong ? Top::Long : Top::Word, type, [&] {
      a.xorps(xmm0, xmm0);
      a.emit(isDouble ? Inst::kIdCvtsi2sd : Inst::kIdCvtsi2ss, xmm0, toLong ? Gp(rax) : Gp(eax));
    });
  }
}

void defineConversions(Generator& a) {
  simple(a, plus(i2l, 0), Top::Word, Top::Long, [&] { a.movsxd(rax, eax); });
  simple(a, plus(l2i, 0), Top::Long, Top::Word, [] {});
  simple(a, plus(f2d, 0), Top::Float, Top::Double, [&] { a.cvtss2sd(xmm0, xmm0); });
  simple(a, plus(d2f, 0), Top::Double, Top::Float, [&] { a.cvtsd2ss(xmm0, xmm0); });
  simple(a, plus(i2b, 0), Top::Word, Top::Word, [&] { a.movsx(eax, al); });
  simple(a, plus(i2c, 0), Top::Word, Top::Word, [&] { a.movzx(eax, ax); });
  simple(a, plus(i2s, 0), Top::Word, Top::Word, [&] { a.movsx(eax, ax); });
  simple(a, plus(lcmp, 0), Top::Long, Top::Word, [&] {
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
