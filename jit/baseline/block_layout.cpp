// Chooses the order of the blocks in the machine code. Likely edges fall through, a loop takes only one branch in each
// turn, and cold blocks come last. Blocks are placed in traces: chains that follow the likeliest successor.
#include <algorithm>
#include <utility>

#include "jit/baseline/machine_code.h"

namespace moka::jit::baseline {
namespace {

// A merge is placed after its predecessors, except for those that run less than this share as often as it does.
constexpr double kMinorShare = 0.2;

// Whether the block would hold only a jump, so that branches can go to its successor instead.
bool isEmpty(const MachineCode& code, const Block* block) {
  std::span<const MachineInstruction> instructions = code.of(block).instructions;
  return block->predecessors.size() == 1 && instructions.size() == 1 && block->terminator()->op == Op::Jump &&
         std::ranges::all_of(instructions[0].moves, [&](const Move& move) { return code.isRedundant(move); });
}

class BlockPlacer {
 public:
  explicit BlockPlacer(const MachineCode& code) : code_(code), placed_(code.blocks.size()) {}

  BlockLayout run() {
    const std::vector<Block*>& blocks = code_.graph.blocks;
    layout_.destination.resize(blocks.size());
    for (size_t id = blocks.size(); id-- > 0;) {
      const Block* block = blocks[id];
      placed_[id] = isEmpty(code_, block);
      const Block* next = placed_[id] ? block->successors[0] : block;
      layout_.destination[id] = next->id > id ? layout_.destination[next->id] : next;
    }
    placeTrace(code_.graph.entry());
    for (bool cold : {false, true}) {
      for (const Block* block : blocks) {
        if (block->isCold == cold) placeTrace(block);
      }
    }
    return std::move(layout_);
  }

 private:
  const Block* skipEmpty(const Block* block) const { return layout_.destination[block->id]; }

  // Whether all the important predecessors of the block have been placed.
  bool isReady(const Block* block) const {
    return std::ranges::none_of(block->predecessors, [&](const Block* from) {
      return from->id < block->id && !placed_[from->id] && !from->isCold &&
             from->frequency >= kMinorShare * block->frequency;
    });
  }

  const Block* likeliestSuccessor(const Block* block) const {
    const Block* best = nullptr;
    for (const Block* edge : block->successors) {
      const Block* next = skipEmpty(edge);
      if (placed_[next->id] || (next->isCold && !block->isCold) || !isReady(next)) continue;
      if (best == nullptr || edge->frequency > best->frequency) best = edge;
    }
    return best == nullptr ? nullptr : skipEmpty(best);
  }

  // If the trace ends with a jump back to its loop's header, moves the blocks from the header through the first exit
  // test to the end. The test is then at the bottom, and the jump goes. Returns the new last block, or nullptr if
  // nothing moved.
  const Block* rotateLoop(size_t traceStart) {
    std::vector<const Block*>& order = layout_.order;
    const Block* latch = order.back();
    if (latch->terminator()->op != Op::Jump) return nullptr;
    const Block* header = skipEmpty(latch->successors[0]);
    auto first = std::find(order.begin() + static_cast<ptrdiff_t>(traceStart), order.end(), header);
    auto test = std::find_if(first, order.end(), [&](const Block* block) {
      return block->terminator()->op == Op::Branch && std::ranges::any_of(block->successors, [&](const Block* next) {
               return next->loopDepth < header->loopDepth && !next->isCold;
             });
    });
    if (test == order.end()) return nullptr;
    std::rotate(first, test + 1, order.end());
    return order.back();
  }

  void placeTrace(const Block* block) {
    size_t start = layout_.order.size();
    while (block != nullptr && !placed_[block->id]) {
      placed_[block->id] = true;
      layout_.order.push_back(block);
      block = likeliestSuccessor(block);
      if (block != nullptr) continue;
      if (const Block* last = rotateLoop(start)) block = likeliestSuccessor(last);
    }
  }

  const MachineCode& code_;
  std::vector<bool> placed_;
  BlockLayout layout_;
};

}  // namespace

BlockLayout layOutBlocks(const MachineCode& code) { return BlockPlacer(code).run(); }

}  // namespace moka::jit::baseline
