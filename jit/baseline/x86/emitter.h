// Turns allocated instructions into bytes. The work is spread over the emit_*.cpp files by kind of instruction.
#pragma once

#include <asmjit/x86.h>

#include <string>
#include <unordered_map>

#include "jit/baseline/machine_code.h"
#include "jit/baseline/site_recorder.h"
#include "jit/ir/back_end.h"

namespace moka::jit::baseline {

namespace x86 = asmjit::x86;

class Emitter final : asmjit::ErrorHandler {
 public:
  Emitter(const MachineCode& code, const Layout& layout, const Target& target, CodeImage& image);

  // Puts the code in the code cache, or says why not.
  bool run(std::string& failure);

 private:
  using Label = asmjit::Label;
  using Source = asmjit::Operand;

  // Rare work, which follows all the blocks.
  struct SlowPath {
    enum class Kind : uint8_t { Trap, NullTrap, Safepoint, Saturate, ProfileMiss, LongZeroing };

    Kind kind;
    const Instruction* instruction;
    Label entry;
    Label resume;
    uint32_t faultOffset = 0;
  };

  // Four bytes that depend on where the code ends up.
  struct Patch {
    uint32_t offset;
    uintptr_t callTarget;  // If it is 0, the bytes are the label's address.
    Label label;
  };

  // emit_control.cpp
  void emitBlock(const Block* block);
  void emitInstruction(const Instruction& instruction);
  void emitBranch(const Instruction& instruction);
  void emitSwitch(const Instruction& instruction);
  void emitCall(const Instruction& instruction);
  void emitSafepointTest(const Instruction& instruction);
  void emitSlowPath(const SlowPath& path);
  void emitTrap(const Instruction& instruction, const Node* guard);
  void emitData();
  void callStub(uintptr_t stub);
  void recordSafepoint(const Instruction& instruction, Register parked = kNoRegister);
  void jumpTo(const Block* block);
  Label labelOf(const Block* block) const { return labels_[layout_.destination[block->id]->id]; }
  SlowPath addSlowPath(SlowPath::Kind kind, const Instruction& instruction);
  bool needsFrame() const;
  bool install();
  void handleError(asmjit::Error error, const char* message, asmjit::BaseEmitter* origin) override;

  // emit_moves.cpp
  static uint32_t sizeOf(Type type) { return type == Type::I32 || type == Type::F32 ? 4 : 8; }
  static x86::Gp general(Register reg, uint32_t size);
  static x86::Xmm xmm(Register reg) { return x86::xmm(reg - kXmm0); }
  static x86::Mem absolute(int64_t address, uint32_t size) { return x86::ptr_abs(address, size); }
  x86::Mem pooled(uint64_t bits, uint32_t size);
  Source registerOrMemory(const Location& location, uint32_t size);
  Source registerOrMemory(const Instruction& instruction, size_t operand, uint32_t size);
  Source anyForm(const Instruction& instruction, size_t operand, uint32_t size);
  void load(Register to, const Location& from, uint32_t size);  // Leaves the flags alone.
  void emitMove(const Move& move);
  void emitMoves(std::span<const Move> moves);
  void spillAtDefinition(const Node* value, Register reg);

  // emit_arithmetic.cpp
  void emitArithmetic(const Instruction& instruction);
  void emitIntegerBinary(const Instruction& instruction);
  void emitFloatBinary(const Instruction& instruction);
  void emitWideArithmetic(const Instruction& instruction);
  void emitShift(const Instruction& instruction);
  void emitFloatUnary(const Instruction& instruction);
  void emitConvert(const Instruction& instruction);
  void emitSaturation(const SlowPath& path);
  void emitComparison(const Instruction& instruction);
  void emitSetFlag(const Instruction& instruction);
  void emitSelect(const Instruction& instruction);
  void jumpIf(Cond cond, Type operands, const Label& target);
  static asmjit::InstId integerInstruction(Op op);

  // emit_memory.cpp
  uint32_t sizeOf(MemoryType type) const;
  x86::Mem addressOf(const Instruction& instruction) const;
  x86::Mem accessed(const Instruction& instruction);  // For the very next instruction, which may fault.
  void emitLoad(const Instruction& instruction);
  void emitStore(const Instruction& instruction);
  void emitAtomic(const Instruction& instruction);
  void emitZeroing(const Instruction& instruction);
  void emitLongZeroing();
  void emitClassProfile(const Instruction& instruction);
  void emitProfileMiss(const SlowPath& path);
  void emitProfileRoutine();
  int shiftOf(const Access& access) const;
  Register compressed(const Instruction& instruction, Register value);
  void markCard(const Instruction& instruction);

  uint32_t offset() const { return static_cast<uint32_t>(a_.offset()); }

  const MachineCode& code_;
  const Layout& layout_;
  const Target& target_;
  CodeImage& image_;
  SiteRecorder sites_;
  asmjit::CodeHolder holder_;
  x86::Assembler a_;
  std::string error_;
  bool hasFrame_ = true;
  const Block* nextBlock_ = nullptr;
  std::vector<Label> labels_;
  std::vector<SlowPath> slowPaths_;
  std::vector<Patch> patches_;
  std::vector<std::pair<size_t, Label>> landingPads_;  // By index of the site.
  std::vector<std::pair<Label, const Node*>> jumpTables_;
  std::unordered_map<uint64_t, Label> pool_;
  std::vector<Move> pendingMoves_;
  Label profileRoutine_;
};

}  // namespace moka::jit::baseline
