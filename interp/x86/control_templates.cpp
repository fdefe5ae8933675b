// The templates for branches, switches, subroutines, returns and athrow.

#include "interp/runtime.h"
#include "interp/x86/generator.h"
#include "runtime/object/profile.h"

namespace moka::interp {
namespace {

using enum Bytecode;

// Jumps by the distance in rdx. A backward jump also counts down the loop budget and polls, with r13 already at its
// target.
void jump(Generator& a, Label slowBackEdge) {
  Label backward = a.newLabel();
  a.add(r13, rdx);
  a.test(edx, edx);
  a.short_().jle(backward);
  a.next(Top::Empty, 0);
  a.bind(backward);
  a.sub(MOKA_FIELD(dword, r12, Method, backEdgeBudget), 1);
  a.js(slowBackEdge);
  a.cmp(a.stackLimit(), 0);
  a.js(slowBackEdge);
  a.next(Top::Empty, 0);
}

void loadDistance(Generator& a, bool isWide) {
  if (isWide) {
    a.mov(edx, dword_ptr(r13, 1));
  } else {
    a.movzx(edx, word_ptr(r13, 1));
  }
  a.bswap(rdx);
  a.sar(rdx, isWide ? 32 : 48);
}

void profileBranch(Generator& a, size_t counter) {
  Label done = a.newLabel();
  a.cmp(MOKA_FIELD(dword, r12, Method, profile), 0);
  a.jne(a.outOfLine([&a, counter, done] {
    a.loadProfileCell(rcx);
    a.inc(dword_ptr(rcx, static_cast<int32_t>(counter)));
    a.jmp(done);
  }));
  a.bind(done);
}

void defineConditional(Generator& a, Bytecode opcode, CondCode condition, Label slowBackEdge) {
  a.define(opcode, Top::Word, [&] {
    bool isReference = opcode >= if_acmpeq;
    Gp right = isReference ? Gp(rax) : Gp(eax);
    if (infoOf(opcode).pops == 2) {
      a.pop(rcx);
      a.cmp(isReference ? Gp(rcx) : Gp(ecx), right);
    } else {
      a.test(right, right);
    }
    Label taken = a.newLabel();
    a.j(condition, taken);
    profileBranch(a, offsetof(BranchProfile, notTaken));
    a.next(Top::Empty, 3);
    a.bind(taken);
    profileBranch(a, offsetof(BranchProfile, taken));
    loadDistance(a, false);
    jump(a, slowBackEdge);
  });
}

void defineBranches(Generator& a, Label slowBackEdge) {
  constexpr CondCode kConditions[] = {CondCode::kE,  CondCode::kNE, CondCode::kL,
                                      CondCode::kGE, CondCode::kG,  CondCode::kLE};
  for (int i = 0; i < 14; i++)
    defineConditional(a, Bytecode(static_cast<int>(ifeq) + i), kConditions[i % 6], slowBackEdge);
  defineConditional(a, ifnull, CondCode::kE, slowBackEdge);
  defineConditional(a, ifnonnull, CondCode::kNE, slowBackEdge);
  for (Bytecode opcode : {goto_, goto_w, jsr, jsr_w}) {
    a.define(opcode, Top::Empty, [&] {
      if (opcode == jsr || opcode == jsr_w) {
        a.lea(eax, ptr(r13, infoOf(opcode).length));
        a.sub(eax, MOKA_FIELD(dword, r12, Method, quickCode));
        a.push(rax);
      }
      loadDistance(a, infoOf(opcode).length == 5);
      jump(a, slowBackEdge);
    });
  }
  a.define(ret, Top::Empty, [&] {
    a.movzx(ecx, byte_ptr(r13, 1));
    a.neg(rcx);
    a.mov(r13d, dword_ptr(rbp, rcx, 3, Generator::kLocal0));
    a.add(r13d, MOKA_FIELD(dword, r12, Method, quickCode));
    a.next(Top::Empty, 0);
  });
  for (Bytecode opcode : {tableswitch, lookupswitch}) {
    a.define(opcode, Top::Word, [&] {
      a.mov(rdi, r12);
      a.mov(rsi, r13);
      a.mov(edx, eax);
      a.mov(rbx, rsp);
      a.and_(rsp, -16);
      a.callC(switchDistance);
      a.mov(rsp, rbx);
      a.mov(rdx, rax);
      jump(a, slowBackEdge);
    });
  }
}

// Cuts the int in eax down to the method's return type, if that is a boolean, byte, char or short.
void narrowResult(Generator& a) {
  Label done = a.newLabel();
  a.movzx(ecx, MOKA_FIELD(byte, r12, Method, returnType));
  a.cmp(ecx, static_cast<int>(BasicType::Int));
  a.short_().je(done);
  for (BasicType type : {BasicType::Boolean, BasicType::Byte, BasicType::Char, BasicType::Short}) {
    a.mov(edx, eax);
    if (type == BasicType::Boolean) a.and_(edx, 1);
    if (type == BasicType::Byte) a.movsx(edx, dl);
    if (type == BasicType::Char) a.movzx(edx, dx);
    if (type == BasicType::Short) a.movsx(edx, dx);
    a.cmp(ecx, static_cast<int>(type));
    a.cmove(eax, edx);
  }
  a.bind(done);
}

void defineReturn(Generator& a, Bytecode opcode, Top type) {
  a.define(opcode, type, [&] {
    Label unlocked = a.newLabel();
    if (opcode == ireturn) narrowResult(a);
    a.cmp(MOKA_FIELD(byte, r12, Method, hasMonitors), 0);
    a.jne(a.outOfLine([&a, type, unlocked] {
      a.pushTop(type);
      a.callRuntime<unlockMethod>();
      a.popTop(type);
      a.jmp(unlocked);
    }));
    a.bind(unlocked);
    a.leave();
    a.ret();
  });
}

}  // namespace

void defineControl(Generator& a) {
  Label slowBackEdge = a.outOfLine([&a] {
    Label replace = a.newLabel();
    a.callRuntime<takeBackEdgeSlowly>();
    a.test(rax, rax);
    a.jnz(replace);
    a.next(Top::Empty, 0);
    a.bind(replace);
    a.lea(rdi, ptr(rax, sizeof(Slot)));
    a.leave();
    a.jmp(qword_ptr(rax));
  });
  defineBranches(a, slowBackEdge);
  defineReturn(a, ireturn, Top::Word);
  defineReturn(a, lreturn, Top::Long);
  defineReturn(a, freturn, Top::Float);
  defineReturn(a, dreturn, Top::Double);
  defineReturn(a, areturn, Top::Word);
  defineReturn(a, return_, Top::Empty);
  a.define(athrow, Top::Empty, [&] { a.callRuntime<throwFromStack>(); });
}

}  // namespace moka::interp
