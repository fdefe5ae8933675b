// Turns allocated instructions into bytes. The work is spread over the emit_*.cpp files by kind of instruction.
#pragma once

#include <asmjit/x86.h>

#include <string>
#include <unordered_map>

#include "jit/baseline/address_finder.h"
#include "jit/baseline/machine_code.h"
#include "jit/baseline/site_recorder.h"
#include "jit/ir/back_end.h"

namespace moka::jit::baseline {

namespace x86 = asmjit::x86;

class Emitter final : asmjit::ErrorHandler {
 public:
  Emitter(const MachineCode& code, const BlockLayout& layout, const VmConfig& vm, CodeImage& image);

  // Puts the code in the code cache, or says why not.
  Checked<> run();

 private:
  using Label = asmjit::Label;
  using Source = asmjit::Operand;

  // Code for a rare case, which is emitted after all the blocks. It jumps back to `resume`, unless it traps.
  struct OutOfLine {
    enum class Kind : uint8_t { Trap, NullTrap, Safepoint, Saturate, ProfileMiss, LongZeroing, OldHolder };

    Kind kind;
    const MachineInstruction* instruction;
    Label entry;
    Label resume;
    uint32_t faultOffset = 0;
  };

  // Four bytes that depend on where the code ends up.
  struct Patch {
    uint32_t offset;
    uintptr_t callTarget;  // The target of a relative call. If it is 0, the bytes are the label's absolute address.
    Label label;
  };

  // emit_control.cpp
  void emitBlock(const Block* block);
  void emitInstruction(const MachineInstruction& instruction);
  void emitBranch(const MachineInstruction& instruction);
  void emitSwitch(const MachineInstruction& instruction);
  void emitCall(const MachineInstruction& instruction);
  void emitSafepointTest(const MachineInstruction& instruction);
  void emitOutOfLine(const OutOfLine& path);
  void emitTrap(const MachineInstruction& instruction, const Node* guard);
  void emitData();
  void callStub(uintptr_t stub);
  void recordSafepoint(const MachineInstruction& instruction, Register parked = kNoRegister);
  void jumpTo(const Block* block);
  Label labelOf(const Block* block) const { return labels_[layout_.destination[block->id]->id]; }
  OutOfLine addOutOfLine(OutOfLine::Kind kind, const MachineInstruction& instruction);
  bool needsFrame() const;
  Checked<> install();
  void handleError(asmjit::Error error, const char* message, asmjit::BaseEmitter* origin) override;

  // emit_moves.cpp
  static uint32_t sizeOf(Type type) { return type == Type::I32 || type == Type::F32 ? 4 : 8; }
  static x86::Gp general(Register reg, uint32_t size);
  static x86::Xmm xmm(Register reg) { return x86::xmm(reg - kXmm0); }
  static x86::Mem absolute(int64_t address, uint32_t size) { return x86::ptr_abs(address, size); }
  // A constant in the pool after the code.
  x86::Mem pooled(uint64_t bits, uint32_t size);
  x86::Mem pooledAddress(const Node* address, uint32_t size);
  Source registerOrMemory(const OperandLocation& location, uint32_t size);
  Source registerOrMemory(const MachineInstruction& instruction, size_t operand, uint32_t size);
  // Like registerOrMemory(), but a small constant becomes an immediate.
  Source anyForm(const MachineInstruction& instruction, size_t operand, uint32_t size);
  void load(Register to, const OperandLocation& from, uint32_t size);  // Leaves the flags alone.
  void emitMove(const Move& move);
  void emitMoves(std::span<const Move> moves);
  void spillAtDefinition(const Node* value, Register reg);

  // emit_arithmetic.cpp
  void emitArithmetic(const MachineInstruction& instruction);
  void emitIntegerBinary(const MachineInstruction& instruction);
  void emitFloatBinary(const MachineInstruction& instruction);
  void emitWideArithmetic(const MachineInstruction& instruction);
  void emitShift(const MachineInstruction& instruction);
  void emitFloatUnary(const MachineInstruction& instruction);
  void emitConvert(const MachineInstruction& instruction);
  void emitSaturation(const OutOfLine& path);
  void emitComparison(const MachineInstruction& instruction);
  void emitSetFlag(const MachineInstruction& instruction);
  void emitSelect(const MachineInstruction& instruction);
  void jumpIf(Cond cond, Type operands, const Label& target);
  static asmjit::InstId integerInstruction(Op op);

  // emit_memory.cpp
  uint32_t sizeOf(MemoryType type) const;
  x86::Mem addressOf(const MachineInstruction& instruction);
  // Like addressOf(), but if the access stands in for a null check, records that the next instruction emitted may
  // fault.
  x86::Mem accessed(const MachineInstruction& instruction);
  void emitLoad(const MachineInstruction& instruction);
  void emitStore(const MachineInstruction& instruction);
  void emitAtomic(const MachineInstruction& instruction);
  void emitZeroing(const MachineInstruction& instruction);
  void emitLongZeroing();
  void emitClassProfile(const MachineInstruction& instruction);
  void emitProfileMiss(const OutOfLine& path);
  void emitProfileRoutine();
  int shiftOf(const Access& access) const;
  Register compressed(const MachineInstruction& instruction, Register value);

  // emit_barriers.cpp
  void emitBeforeStore(const MachineInstruction& instruction);
  void emitStoreToOldHolder(const OutOfLine& path);
  void emitAfterStore(const MachineInstruction& instruction);

  uint32_t offset() const { return static_cast<uint32_t>(a_.offset()); }
  void findAddresses() { addresses_.findIn({a_.bufferData(), offset()}); }

  const MachineCode& code_;
  const BlockLayout& layout_;
  const VmConfig& vm_;
  CodeImage& image_;
  SiteRecorder sites_;
  AddressFinder addresses_;
  asmjit::CodeHolder holder_;
  x86::Assembler a_;
  Checked<> assembled_;  // The first error that asmjit reported, if any.
  bool hasFrame_ = true;
  const Block* nextBlock_ = nullptr;
  std::vector<Label> labels_;
  std::vector<OutOfLine> outOfLine_;
  std::vector<Patch> patches_;
  std::vector<std::pair<size_t, Label>> landingPads_;  // By index of the site.
  std::vector<std::pair<Label, const Node*>> jumpTables_;
  std::unordered_map<uint64_t, Label> pool_;
  std::vector<std::pair<const Node*, Label>> addressPool_;
  std::vector<Move> pendingMoves_;
  Label profileRoutine_;
};

}  // namespace moka::jit::baseline
