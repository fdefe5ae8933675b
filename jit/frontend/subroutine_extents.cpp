#include "jit/frontend/subroutine_extents.h"

#include "jit/frontend/bytecode_walks.h"
#include "runtime/bytecode/bytecodes.h"

namespace moka::jit {

bool SubroutineExtents::canReturn(int entry, int bci) {
  int local = localOfReturnAddress(entry);
  if (local == kNoLocal) return false;
  if (predecessors_.empty()) findPredecessors();
  auto [known, isNew] = reachesRetOf_.try_emplace(local);
  if (isNew) known->second = findPathsToRet(local);
  return known->second[bci];
}

// The local in which the subroutine stores its return address, or kNoLocal. Java compilers store it first of all, but
// other code may shuffle the stack before that, or drop the address.
int SubroutineExtents::localOfReturnAddress(int entry) const {
  for (int bci = entry;;) {
    Instruction instruction(method_.code(), bci);
    if (instruction.info().has(BytecodeInfo::kStoresLocal) && instruction.localType() == BasicType::Reference) {
      return instruction.localIndex();
    }
    if (instruction.info().has(BytecodeInfo::kBranch | BytecodeInfo::kNoFallThrough)) return kNoLocal;
    bci = instruction.nextBci();
    if (bci >= method_.codeLength) return kNoLocal;
  }
}

// A jsr leads both into its subroutine and on to the next instruction.
void SubroutineExtents::findPredecessors() {
  predecessors_.resize(method_.codeLength + 1);
  forEachInstruction(method_, 0, method_.codeLength, [&](const Instruction& instruction) {
    auto leadsTo = [&](int bci) { predecessors_[bci].push_back(instruction.bci()); };
    if (instruction.opcode() == Bytecode::ret) rets_.push_back(instruction.bci());
    if (callsSubroutine(instruction) || !instruction.info().has(BytecodeInfo::kNoFallThrough))
      leadsTo(instruction.nextBci());
    forEachTarget(instruction, leadsTo);
  });
}

// Marks each bci from which a `ret local` can be reached, by walking backwards. The walk does not go back through a jsr
// whose own return address would overwrite that local.
std::vector<bool> SubroutineExtents::findPathsToRet(int local) const {
  std::vector<bool> reaches(method_.codeLength);
  std::vector<int> work;
  auto add = [&](int bci) {
    if (!reaches[bci]) work.push_back(bci);
    reaches[bci] = true;
  };
  for (int bci : rets_) {
    if (Instruction(method_.code(), bci).localIndex() == local) add(bci);
  }
  while (!work.empty()) {
    int bci = work.back();
    work.pop_back();
    for (int from : predecessors_[bci]) {
      Instruction instruction(method_.code(), from);
      if (!callsSubroutine(instruction) || instruction.branchTarget() != bci || localOfReturnAddress(bci) != local)
        add(from);
    }
    for (int i = 0; i < method_.handlerCount; i++) {
      ExceptionHandler handler = method_.handler(i);
      if (handler.target != bci) continue;
      for (int from = handler.start; from < handler.end; from = Instruction(method_.code(), from).nextBci()) add(from);
    }
  }
  return reaches;
}

}  // namespace moka::jit
