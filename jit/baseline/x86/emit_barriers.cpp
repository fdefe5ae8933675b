// Emits the write barrier of runtime/object/write_barrier.h. It has only the instruction's one temporary, so it looks
// at the ranks of the holder and the value in turn. That records a few stores too many, which the collector drops.
#include <cstddef>

#include "jit/baseline/x86/emitter.h"
#include "runtime/object/write_barrier.h"

namespace moka::jit::baseline {
namespace {

bool needsBarrier(const MachineInstruction& instruction) {
  const Access& access = instruction.node->access;
  return access.type == MemoryType::HeapRef && !access.skipsBarrier;
}

// The register with the reference that is about to be stored, or kNoRegister for null.
Register storedValue(const MachineInstruction& instruction) {
  if (instruction.node->op == Op::AtomicSwap) return instruction.result;
  const OperandLocation& value = instruction.operands[instruction.node->op == Op::AtomicCas ? 1 : 0].location;
  return value.isRegister() ? value.reg() : kNoRegister;
}

}  // namespace

void Emitter::emitBeforeStore(const MachineInstruction& instruction) {
  if (vm_.recordStoreStub == 0 || !needsBarrier(instruction)) return;
  OutOfLine old = addOutOfLine(OutOfLine::Kind::OldHolder, instruction);
  x86::Gp region = general(instruction.temporary, 8);
  a_.lea(region, addressOf(instruction));
  a_.shr(region, heap::kRegionShift);
  a_.cmp(x86::byte_ptr(x86::r14, region, 1, offsetof(heap::RegionRanks, asHolder)), heap::kYoungRank);
  a_.jne(old.entry);
  a_.bind(old.resume);
}

void Emitter::emitStoreToOldHolder(const OutOfLine& path) {
  const MachineInstruction& instruction = *path.instruction;
  x86::Gp temporary = general(instruction.temporary, 8);
  Register value = storedValue(instruction);
  Source source = value != kNoRegister ? Source(general(value, 8)) : Source(asmjit::Imm(0));
  a_.emit(x86::Inst::kIdMov, temporary, source);
  a_.shr(temporary, heap::kRegionShift);
  a_.cmp(x86::byte_ptr(x86::r14, temporary, 1, offsetof(heap::RegionRanks, asValue)), heap::kOldRank);
  a_.jae(path.resume);
  a_.emit(x86::Inst::kIdPush, source);
  a_.lea(temporary, addressOf(instruction));
  a_.push(temporary);
  callStub(vm_.recordStoreStub);
}

void Emitter::emitAfterStore(const MachineInstruction& instruction) {
  if (vm_.recordStoreStub != 0 || !needsBarrier(instruction)) return;
  x86::Gp card = general(instruction.temporary, 8);
  a_.lea(card, addressOf(instruction));
  a_.shr(card, heap::kCardShift);
  a_.mov(x86::byte_ptr(x86::r14, card), heap::kDirtyCard);
}

}  // namespace moka::jit::baseline
