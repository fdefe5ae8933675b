#include "jit/ir/verifier.h"

#include <fmt/core.h>

#include <algorithm>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "jit/ir/builder.h"

namespace moka::jit {
namespace {

bool hasRightSuccessorCount(const Node& terminator, size_t count) {
  switch (terminator.op) {
    case Op::Jump: return count == 1;
    case Op::Switch: return std::ranges::all_of(terminator.table, [count](uint32_t index) { return index < count; });
    case Op::Return:
    case Op::Trap:
    case Op::Unreachable: return count == 0;
    default: return count == 2;
  }
}

bool fits(MemoryType memory, Type value) {
  return typeOf(memory) == value || (isInteger(value) && (memory == MemoryType::I32 || memory == MemoryType::U32));
}

bool hasRightTypes(const Graph& graph, const Node& node) {
  auto typeAt = [&](size_t index) { return node.input(index)->type; };
  if (node.has(kReads | kWrites) && node.op != Op::CallLeaf) {
    bool isAddress = (typeAt(0) == Type::Ref || typeAt(0) == Type::I64) && isInteger(typeAt(1));
    return isAddress && fits(node.access.type, node.op == Op::Load ? node.type : node.inputs.back()->type);
  }
  switch (node.op) {
    case Op::Shl:
    case Op::Shr:
    case Op::UShr:
    case Op::RotateLeft: return isInteger(node.type) && typeAt(0) == node.type && typeAt(1) == Type::I32;
    case Op::Phi:
    case Op::Add:
    case Op::Sub:
    case Op::Mul:
    case Op::Div:
    case Op::Rem:
    case Op::Neg:
    case Op::And:
    case Op::Or:
    case Op::Xor: return std::ranges::all_of(node.inputs, [&](Node* input) { return input->type == node.type; });
    case Op::Select: return typeAt(0) == typeAt(1) && typeAt(2) == node.type && typeAt(3) == node.type;
    case Op::Compare:
    case Op::Guard:
    case Op::Branch: return typeAt(0) == typeAt(1) && (typeAt(0) != Type::Ref || node.cond <= Cond::Ne);
    case Op::New:
    case Op::NewArray: {
      size_t own = node.op == Op::New ? 0 : 2;
      return node.inputs.size() == own || (node.inputs.size() == own + 1 && typeAt(own) == Type::Ref);
    }
    case Op::Min:
    case Op::Max: return isFloat(node.type) && typeAt(0) == node.type && typeAt(1) == node.type;
    case Op::Convert: return typeAt(0) != node.type;
    case Op::Parameter: return graph.parameterTypes.at(node.get<payload::Index>()) == node.type;
    case Op::Fence: return static_cast<uint64_t>(node.rawPayload) <= static_cast<uint64_t>(FenceKind::SpinWait);
    case Op::Round: return static_cast<uint64_t>(node.rawPayload) <= static_cast<uint64_t>(RoundingMode::Up);
    case Op::Return: return graph.returnType == (node.inputs.empty() ? Type::Void : typeAt(0));
    default: return true;
  }
}

// Tests dominance in constant time. The dominator tree is numbered in preorder, so each block dominates a range of
// numbers.
class Dominance {
 public:
  // Each block's dominator comes before it.
  explicit Dominance(std::span<Block* const> blocks) : first_(blocks.size()), count_(blocks.size(), 1) {
    for (size_t i = blocks.size(); i-- > 1;) count_[blocks[i]->dominator->id] += count_[i];
    std::vector<uint32_t> nextChild(blocks.size(), 1);
    for (size_t i = 1; i < blocks.size(); i++) {
      uint32_t& next = nextChild[blocks[i]->dominator->id];
      first_[i] = next;
      next += count_[i];
      nextChild[i] = first_[i] + 1;
    }
  }

  bool holds(const Block& dominator, const Block& block) const {
    return first_[block.id] - first_[dominator.id] < count_[dominator.id];
  }

 private:
  std::vector<uint32_t> first_;
  std::vector<uint32_t> count_;
};

// Runs the checks in steps, each of which may rely on the earlier ones having passed. All take about linear time.
class GraphVerifier {
 public:
  explicit GraphVerifier(const Graph& graph) : graph_(graph), positions_(graph.nodeCount(), kAbsent) {}

  Checked<> run() {
    for (Block* block : graph_.blocks) {
      for (Node* phi : block->phis) positions_[phi->id] = -1;
      for (size_t i = 0; i < block->nodes.size(); i++) positions_[block->nodes[i]->id] = static_cast<int>(i);
    }
    MOKA_TRY(checkBlocks(&GraphVerifier::checkShape));
    sortEdges();
    MOKA_TRY(checkBlocks(&GraphVerifier::checkEdges));
    MOKA_TRY(checkNodes(&GraphVerifier::checkPlace));
    dominance_.emplace(graph_.blocks);
    return checkNodes(&GraphVerifier::checkInputs);
  }

 private:
  static constexpr int kAbsent = -2;

  using Edge = std::pair<uint32_t, uint32_t>;

  Checked<> checkBlocks(Checked<> (GraphVerifier::*check)(const Block&) const) const {
    for (Block* block : graph_.blocks) {
      Checked<> result = (this->*check)(*block);
      if (!result) return Problem{fmt::format("b{}: {}", block->id, result.error().message)};
    }
    return {};
  }

  Checked<> checkNodes(Checked<> (GraphVerifier::*check)(const Block&, const Node&) const) {
    for (Block* block : graph_.blocks) {
      lastSafepoint_ = -1;
      for (const auto* list : {&block->phis, &block->nodes}) {
        for (Node* node : *list) {
          if (Checked<> result = (this->*check)(*block, *node); !result) {
            return Problem{fmt::format("b{}, {} at {}: {}", block->id, info(node->op).name, positions_[node->id],
                                       result.error().message)};
          }
          if (node->has(kSafepoint)) lastSafepoint_ = positions_[node->id];
        }
      }
    }
    return {};
  }

  bool isListed(const Block* block) const {
    return block != nullptr && block->id < graph_.blocks.size() && graph_.blocks[block->id] == block;
  }

  Checked<> checkShape(const Block& block) const {
    if (!isListed(&block)) return Problem{"is out of order"};
    if (block.id != 0 && !(isListed(block.dominator) && block.dominator->id < block.id))
      return Problem{"lacks a dominator"};
    if (block.nodes.empty() || !block.terminator()->isTerminator()) return Problem{"has no terminator"};
    if (!hasRightSuccessorCount(*block.terminator(), block.successors.size()))
      return Problem{"has the wrong successors"};
    if (block.probabilities.size() != block.successors.size()) return Problem{"lacks a probability"};
    return {};
  }

  void sortEdges() {
    for (Block* block : graph_.blocks) {
      for (Block* successor : block->successors) edgesOut_.emplace_back(block->id, successor->id);
      for (Block* predecessor : block->predecessors) edgesIn_.emplace_back(predecessor->id, block->id);
    }
    std::ranges::sort(edgesOut_);
    std::ranges::sort(edgesIn_);
  }

  bool hasOnce(const std::vector<Edge>& edges, const Block* from, const Block* to) const {
    auto [first, end] = std::equal_range(edges.begin(), edges.end(), Edge(from->id, to->id));
    return isListed(from) && isListed(to) && end - first == 1;
  }

  Checked<> checkEdges(const Block& block) const {
    for (Block* successor : block.successors) {
      if (!hasOnce(edgesIn_, &block, successor)) return Problem{"is unknown to a successor"};
      if (block.successors.size() > 1 && successor->predecessors.size() > 1) return Problem{"has a critical edge"};
    }
    for (Block* predecessor : block.predecessors) {
      if (!hasOnce(edgesOut_, predecessor, &block)) return Problem{"is unknown to a predecessor"};
    }
    return {};
  }

  // Whether the value may be used at this position in the block: it is defined earlier, on every path.
  bool isAvailable(const Node* value, const Block& block, int position) const {
    if (value->replacement != nullptr) return false;
    if (value->type == Type::Void && value->op != Op::Guard && value->op != Op::Anchor) return false;
    if (value->has(kFloating)) return true;
    if (positions_[value->id] == kAbsent) return false;
    if (value->onException == OnException::Catch) return dominance_->holds(*value->block->successors[0], block);
    if (value->block != &block) return dominance_->holds(*value->block, block);
    return positions_[value->id] < position && (value->op != Op::AddressOf || positions_[value->id] > lastSafepoint_);
  }

  Checked<> checkPlace(const Block& block, const Node& node) const {
    if (node.block != &block) return Problem{"is in another block than it says"};
    if (node.replacement != nullptr) return Problem{"is replaced"};
    if (node.has(kFloating)) return Problem{"should float"};
    if (graph_.lowered && !isLowered(node.op)) return Problem{"is not lowered"};
    if ((node.op == Op::Phi) != (positions_[node.id] < 0)) return Problem{"is in the wrong list"};
    if (node.isTerminator() && &node != block.terminator()) return Problem{"is not last"};
    return {};
  }

  Checked<> checkInputs(const Block& block, const Node& node) const {
    int position = positions_[node.id];
    int expected = node.op == Op::Phi ? static_cast<int>(block.predecessors.size()) : info(node.op).inputs;
    if (expected != kAny && expected != static_cast<int>(node.inputs.size()))
      return Problem{"has the wrong input count"};
    if (node.has(kHasState) != (node.state != nullptr))
      return Problem{"has a state that its op does not, or lacks one"};
    for (size_t i = 0; i < node.inputs.size(); i++) {
      if (node.input(i) == nullptr) return Problem{"lacks an input"};
      bool available = node.op == Op::Phi ? isAvailable(node.input(i), *block.predecessors[i], INT32_MAX)
                                          : isAvailable(node.input(i), block, position);
      if (!available) return Problem{"uses a value that is not available"};
    }
    bool stateIsAvailable = true;
    forEachValue(node.state, [&](Node* value) { stateIsAvailable &= isAvailable(value, block, position); });
    if (!stateIsAvailable) return Problem{"has a value in its state that is not available"};
    if (!hasRightTypes(graph_, node)) return Problem{"has the wrong types"};
    return {};
  }

  const Graph& graph_;
  std::vector<int> positions_;
  std::vector<Edge> edgesOut_;  // All edges, taken from the lists of successors.
  std::vector<Edge> edgesIn_;   // All edges, taken from the lists of predecessors.
  std::optional<Dominance> dominance_;
  int lastSafepoint_ = -1;
};

}  // namespace

Checked<> verify(const Graph& graph) { return GraphVerifier(graph).run(); }

Checked<> verifyForBackEnd(const Graph& graph) {
  for (Block* block : graph.blocks) {
    if (block->predecessors.size() < 2 && !block->phis.empty())
      return Problem{fmt::format("b{}: has a needless phi", block->id)};
  }
  return verify(graph);
}

}  // namespace moka::jit
