// Assigns a stack slot to each value that is spilled. Values that are never live in the same block may share one.
#include <algorithm>

#include "jit/baseline/machine_code.h"

namespace moka::jit::baseline {
namespace {

class SlotAssigner {
 public:
  explicit SlotAssigner(MachineCode& code) : code_(code), spilledIndex_(code.values.size(), -1) {}

  void run() {
    for (const Block* block : code_.graph.blocks) {
      for (LiveValue live : code_.of(block).liveIn) noteLive(live.value, block);
      for (const MachineInstruction& instruction : code_.of(block).instructions) noteLive(instruction.node, block);
    }
    words_ = spilled_.size() / 64 + 1;
    taken_.resize(words_ * code_.blocks.size());
    for (const Spilled& spilled : spilled_) assign(spilled);
  }

 private:
  struct Spilled {
    const Node* value;
    ArenaVector<uint32_t> blocks;
  };

  void noteLive(const Node* value, const Block* block) {
    if (!code_.of(value).needsSlot) return;
    int& index = spilledIndex_[value->id];
    if (index < 0) {
      index = static_cast<int>(spilled_.size());
      spilled_.push_back({value, ArenaVector<uint32_t>(&code_.arena)});
    }
    spilled_[index].blocks.push_back(block->id);
  }

  bool isFree(int slot) const { return slot != ValueInfo::kNoSlot && (busy_[slot / 64] >> (slot % 64) & 1) == 0; }

  // A phi that shares a slot with its input needs no move on that edge.
  int chooseSlot(const Node* value) const {
    const Node* phi = code_.of(value).phi;
    if (phi != nullptr && isFree(code_.of(phi).slot)) return code_.of(phi).slot;
    if (value->op == Op::Phi) {
      for (const Node* input : value->inputs) {
        if (isFree(code_.of(input).slot)) return code_.of(input).slot;
      }
    }
    size_t word = 0;
    while (busy_[word] == UINT64_MAX) word++;
    return static_cast<int>(word * 64) + std::countr_one(busy_[word]);
  }

  void assign(const Spilled& spilled) {
    size_t usedWords = code_.slotCount / 64 + 1;
    busy_.assign(usedWords, 0);
    for (uint32_t block : spilled.blocks) {
      for (size_t word = 0; word < usedWords; word++) busy_[word] |= taken_[block * words_ + word];
    }
    ValueInfo& info = code_.of(spilled.value);
    info.slot = chooseSlot(spilled.value);
    code_.slotCount = std::max(code_.slotCount, info.slot + 1);
    for (uint32_t block : spilled.blocks) taken_[block * words_ + info.slot / 64] |= uint64_t{1} << (info.slot % 64);

    // Store the value once at its definition, unless the stores at its evictions would run less often.
    info.spillsAtDefinition = info.spillFrequency > 0 && info.spillFrequency >= 0.99 * spilled.value->block->frequency;
  }

  MachineCode& code_;
  std::vector<int> spilledIndex_;  // By node.
  std::vector<Spilled> spilled_;
  size_t words_ = 0;
  std::vector<uint64_t> taken_;  // By block, a bit for each slot.
  std::vector<uint64_t> busy_;
};

}  // namespace

void assignStackSlots(MachineCode& code) { SlotAssigner(code).run(); }

bool MachineCode::isRedundant(const Move& move) const {
  if (move.to.isRegister()) return move.from.isRegister() && move.from.reg() == move.to.reg();
  if (move.to.kind != OperandLocation::Kind::Slot) return false;
  const ValueInfo& target = of(move.to.value);
  return target.spillsAtDefinition ||
         (move.from.kind == OperandLocation::Kind::Slot && of(move.from.value).slot == target.slot);
}

}  // namespace moka::jit::baseline
