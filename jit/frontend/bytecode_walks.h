// Walks over a method's instructions, and over the targets of one.
#pragma once

#include "runtime/bytecode/bytecodes.h"
#include "runtime/object/method.h"

namespace moka::jit {

template <typename Visit>
void forEachInstruction(const Method& method, int start, int end, Visit visit) {
  for (int bci = start; bci < end;) {
    Instruction instruction(method.code(), bci);
    bci = instruction.nextBci();
    visit(instruction);
  }
}

// Calls `visit` with each bci that the instruction may jump to. That leaves out the next instruction and exception
// handlers.
template <typename Visit>
void forEachTarget(const Instruction& instruction, Visit visit) {
  if (instruction.info().has(BytecodeInfo::kBranch)) visit(instruction.branchTarget());
  if (!instruction.info().has(BytecodeInfo::kSwitch)) return;
  visit(instruction.defaultTarget());
  for (int i = 0; i < instruction.caseCount(); i++) visit(instruction.caseTarget(i));
}

inline bool callsSubroutine(const Instruction& instruction) {
  return instruction.opcode() == Bytecode::jsr || instruction.opcode() == Bytecode::jsr_w;
}

}  // namespace moka::jit
