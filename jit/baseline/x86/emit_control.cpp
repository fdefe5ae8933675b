// Emits control flow and calls, and lays out the whole method: the prologue, the blocks in order, the out-of-line code,
// and last the constants and jump tables.
#include <algorithm>
#include <cstring>

#include "jit/baseline/x86/emitter.h"
#include "jit/ir/trace.h"
#include "runtime/base/basic_type.h"
#include "runtime/base/flags.h"
#include "runtime/base/low_memory.h"
#include "runtime/code/code_cache.h"
#include "runtime/code/pointer_cells.h"
#include "runtime/code/x86/calling_convention.h"

namespace moka::jit::baseline {
namespace {

constexpr uint8_t kCallOpcode = 0xe8;
constexpr double kAlignedLoopFrequency = 4;

}  // namespace

Emitter::Emitter(const MachineCode& code, const BlockLayout& layout, const VmConfig& vm, CodeImage& image)
    : code_(code), layout_(layout), vm_(vm), image_(image), sites_(code, image), addresses_(image) {
  holder_.init(asmjit::Environment::host());
  holder_.setErrorHandler(this);
  holder_.attach(&a_);
  a_.addEncodingOptions(asmjit::EncodingOptions::kOptimizedAlign);
  if (flags::VerifyIR) a_.addDiagnosticOptions(asmjit::DiagnosticOptions::kValidateAssembler);
}

void Emitter::handleError(asmjit::Error /*error*/, const char* message, asmjit::BaseEmitter* /*origin*/) {
  if (assembled_) assembled_ = Problem{message};
}

bool Emitter::needsFrame() const {
  auto usesFrame = [](const MachineInstruction& instruction) {
    return instruction.registers != nullptr || instruction.isCall() ||
           (instruction.node->op == Op::Parameter && !instruction.operands[0].location.isRegister());
  };
  return code_.slotCount != 0 || std::ranges::any_of(code_.blocks, [&](const MachineBlock& block) {
           return std::ranges::any_of(block.instructions, usesFrame);
         });
}

Checked<> Emitter::run() {
  int frameSize = alignUp(8 * (code_.slotCount + code_.scratchCount + code_.outgoingCount), 16);
  if (frameSize > kMaxCompiledFrameSize) return Problem{"the frame is too large"};
  for (size_t i = 0; i < code_.blocks.size(); i++) labels_.push_back(a_.newLabel());
  hasFrame_ = needsFrame();
  if (hasFrame_) {
    a_.push(x86::rbp);
    a_.mov(x86::rbp, x86::rsp);
    if (frameSize != 0) a_.sub(x86::rsp, frameSize);
  }

  const Block* previous = nullptr;
  for (size_t i = 0; i < layout_.order.size(); i++) {
    const Block* block = layout_.order[i];
    nextBlock_ = i + 1 < layout_.order.size() ? layout_.order[i + 1] : nullptr;
    bool opensLoop = previous != nullptr && block->loopDepth > previous->loopDepth && !block->isCold;
    if (opensLoop && block->frequency >= kAlignedLoopFrequency * previous->frequency)
      a_.align(asmjit::AlignMode::kCode, 16);
    emitBlock(block);
    previous = block;
  }
  for (const OutOfLine& path : outOfLine_) {
    emitOutOfLine(path);
    findAddresses();
  }
  if (Trace* trace = code_.graph.trace) trace->markCode(offset(), kNoPosition);
  if (profileRoutine_.isValid()) emitProfileRoutine();
  emitData();

  MOKA_TRY(assembled_);
  return install();
}

void Emitter::emitBlock(const Block* block) {
  a_.bind(labels_[block->id]);
  const MachineBlock& machine = code_.of(block);
  for (const Node* phi : block->phis) spillAtDefinition(phi, machine.entry.find(phi));
  for (const MachineInstruction& instruction : machine.instructions) {
    if (Trace* trace = code_.graph.trace) trace->markCode(offset(), trace->positionOf(instruction.node));
    if (!instruction.moves.empty()) emitMoves(instruction.moves);
    emitInstruction(instruction);
    spillAtDefinition(instruction.node, instruction.result);
    findAddresses();
  }
  if (block->terminator()->onException == OnException::Catch) jumpTo(block->successors[0]);
}

void Emitter::emitInstruction(const MachineInstruction& instruction) {
  const Node* node = instruction.node;
  switch (node->op) {
    case Op::Parameter:
      if (node->type == Type::I32) {
        a_.emit(x86::Inst::kIdMov, general(instruction.result, 4),
                registerOrMemory(instruction.operands[0].location, 4));
        return;
      }
      return load(instruction.result, instruction.operands[0].location, 8);
    case Op::Load: return emitLoad(instruction);
    case Op::Store: return emitStore(instruction);
    case Op::AtomicCas:
    case Op::AtomicAdd:
    case Op::AtomicTakeBit:
    case Op::AtomicSwap: return emitAtomic(instruction);
    case Op::Fence:
      if (node->get<payload::Fence>() == FenceKind::Full) a_.lock().add(x86::dword_ptr(x86::rsp, -64), 0);
      if (node->get<payload::Fence>() == FenceKind::SpinWait) a_.pause();
      return;
    case Op::ZeroMemory: return emitZeroing(instruction);
    case Op::Increment: a_.inc(absolute(addresses_.bitsOf(node->input(0)), 4)); return;
    case Op::ProfileClass: return emitClassProfile(instruction);
    case Op::Guard: {
      Type operands = node->input(0)->type;
      emitComparison(instruction);
      return jumpIf(negate(instruction.cond, operands), operands,
                    addOutOfLine(OutOfLine::Kind::Trap, instruction).entry);
    }
    case Op::EntryCheck:
    case Op::Poll:
    case Op::Countdown: return emitSafepointTest(instruction);
    case Op::Call:
    case Op::CallRuntime:
    case Op::CallLeaf: return emitCall(instruction);
    case Op::Jump: return jumpTo(node->block->successors[0]);
    case Op::Branch: return emitBranch(instruction);
    case Op::Switch: return emitSwitch(instruction);
    case Op::Return:
      if (hasFrame_) a_.leave();
      a_.ret();
      return;
    case Op::Trap: return emitTrap(instruction, node);
    case Op::Unreachable: a_.ud2(); return;
    default: return emitArithmetic(instruction);
  }
}

void Emitter::jumpTo(const Block* block) {
  if (layout_.destination[block->id] != nextBlock_) a_.jmp(labelOf(block));
}

void Emitter::emitBranch(const MachineInstruction& instruction) {
  Type operands = instruction.node->input(0)->type;
  const Block* taken = instruction.node->block->successors[0];
  const Block* other = instruction.node->block->successors[1];
  Cond cond = instruction.cond;
  bool otherIsNext = layout_.destination[other->id] == nextBlock_;
  if (layout_.destination[taken->id] == nextBlock_ || (!otherIsNext && other->frequency > taken->frequency)) {
    std::swap(taken, other);
    cond = negate(cond, operands);
  }
  emitComparison(instruction);
  jumpIf(cond, operands, labelOf(taken));
  jumpTo(other);
}

void Emitter::emitSwitch(const MachineInstruction& instruction) {
  Label table = a_.newLabel();
  x86::Mem entry = absolute(0, 8);
  entry.setIndex(general(instruction.operands[0].location.reg(), 8), 3);
  a_.jmp(entry);
  patches_.push_back({offset() - 4, 0, table});
  jumpTables_.emplace_back(table, instruction.node);
}

// Emits a direct call, whose distance is filled in once the code has its address.
void Emitter::callStub(uintptr_t stub) {
  a_.embedUInt8(kCallOpcode);
  patches_.push_back({offset(), stub, {}});
  a_.embedUInt32(0);
}

void Emitter::recordSafepoint(const MachineInstruction& instruction, Register parked) {
  size_t site = sites_.recordSafepoint(instruction, offset(), parked);
  const Node* node = instruction.node;
  if (node->onException == OnException::Catch) landingPads_.emplace_back(site, labelOf(node->block->successors[1]));
}

void Emitter::emitCall(const MachineInstruction& instruction) {
  const Node* node = instruction.node;
  if (node->op == Op::Call) {
    a_.call(x86::qword_ptr(x86::r12, vm_.compiledEntryOffset));
  } else if (node->op == Op::CallRuntime) {
    callStub(calleeAddressOf(*node));
  } else {
    a_.call(absolute(addresses_.expect(lowAddress(pointerCellFor(node->get<payload::Callee>()))), 8));
  }
  if (node->has(kSafepoint)) recordSafepoint(instruction);
  if (node->type == Type::I32 && instruction.resultNextUse != kDead) a_.mov(x86::eax, x86::eax);
}

Emitter::OutOfLine Emitter::addOutOfLine(OutOfLine::Kind kind, const MachineInstruction& instruction) {
  return outOfLine_.emplace_back(
      OutOfLine{kind, &instruction, a_.newLabel(), kind == OutOfLine::Kind::Trap ? Label() : a_.newLabel()});
}

// Emits an EntryCheck, a Poll or a Countdown. The VM requests a safepoint by setting the stack limit to the highest
// address, so the first two are the same comparison.
void Emitter::emitSafepointTest(const MachineInstruction& instruction) {
  OutOfLine slow = addOutOfLine(OutOfLine::Kind::Safepoint, instruction);
  if (instruction.node->op == Op::Countdown) {
    bool samples = calleeAddressOf(*instruction.node) == vm_.sampleStub;
    a_.sub(samples ? x86::dword_ptr(x86::r15, vm_.sampleCountOffset)
                   : absolute(addresses_.bitsOf(instruction.node->input(0)), 4),
           1);
    a_.js(slow.entry);
  } else {
    a_.cmp(x86::rsp, x86::qword_ptr(x86::r15, vm_.stackLimitOffset));
    a_.jb(slow.entry);
  }
  a_.bind(slow.resume);
}

void Emitter::emitTrap(const MachineInstruction& instruction, const Node* guard) {
  callStub(vm_.trapStub);
  sites_.recordTrap(instruction, guard, offset());
}

void Emitter::emitOutOfLine(const OutOfLine& path) {
  const MachineInstruction& instruction = *path.instruction;
  const Node* node = instruction.node;
  if (Trace* trace = code_.graph.trace) trace->markCode(offset(), trace->positionOf(node));
  if (path.entry.isValid()) a_.bind(path.entry);
  switch (path.kind) {
    case OutOfLine::Kind::Trap: return emitTrap(instruction, node);
    case OutOfLine::Kind::NullTrap:
      image_.nullChecks.push_back({path.faultOffset, offset()});
      return emitTrap(instruction, instruction.nullCheck);
    case OutOfLine::Kind::Safepoint:
      if (node->op == Op::Countdown) {
        x86::Mem scratch = x86::qword_ptr(x86::rbp, code_.scratchOffset());
        a_.mov(scratch, x86::rdi);
        a_.mov(x86::edi, addresses_.bitsOf(node->input(0)));
        callStub(calleeAddressOf(*node));
        recordSafepoint(instruction, kRdi);
        a_.mov(x86::rdi, scratch);
      } else {
        callStub(calleeAddressOf(*node));
        recordSafepoint(instruction);
      }
      break;
    case OutOfLine::Kind::Saturate: emitSaturation(path); break;
    case OutOfLine::Kind::ProfileMiss: emitProfileMiss(path); break;
    case OutOfLine::Kind::OldHolder: emitStoreToOldHolder(path); break;
    case OutOfLine::Kind::LongZeroing: emitLongZeroing(); break;
  }
  a_.jmp(path.resume);
}

void Emitter::emitData() {
  a_.ud2();  // Keeps the return address of a final call inside the code.
  if (Trace* trace = code_.graph.trace) trace->codeEnd = offset();
  if (pool_.empty() && addressPool_.empty() && jumpTables_.empty()) return;
  a_.align(asmjit::AlignMode::kData, 16);
  for (const auto& [bits, label] : pool_) {
    a_.bind(label);
    a_.embedUInt64(bits, 2);  // Twice, because xorps and andps read an aligned 16 bytes.
  }
  findAddresses();
  for (const auto& [address, label] : addressPool_) {
    a_.bind(label);
    a_.embedUInt64(addresses_.bitsOf(address));
    findAddresses();
  }
  for (const auto& [label, node] : jumpTables_) {
    a_.bind(label);
    for (uint32_t successor : node->table) {
      patches_.push_back({offset(), 0, labelOf(node->block->successors[successor])});
      a_.embedUInt64(0);
    }
  }
}

// Copies the code into the code cache, and fills in the addresses that depend on its place.
Checked<> Emitter::install() {
  image_.size = offset();
  image_.start = code_cache::allocate(image_.size);
  if (image_.start == nullptr) return Problem{"the code cache is full"};
  auto start = reinterpret_cast<uintptr_t>(image_.start);
  for (const Patch& patch : patches_) {
    uint32_t word = patch.callTarget != 0 ? patch.callTarget - (start + patch.offset + 4)
                                          : start + holder_.labelOffset(patch.label);
    std::memcpy(a_.bufferData() + patch.offset, &word, sizeof word);
    bool isCall = patch.callTarget != 0;
    image_.relocations.push_back({patch.offset, isCall, static_cast<uint32_t>(isCall ? patch.callTarget : start)});
  }
  std::memcpy(image_.start, a_.bufferData(), image_.size);
  for (const auto& [site, label] : landingPads_)
    image_.sites[site].handler = static_cast<int32_t>(holder_.labelOffset(label));
  return {};
}

}  // namespace moka::jit::baseline
