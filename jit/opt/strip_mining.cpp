// The pass `strips`: moves the poll out of a long counted loop, because a poll keeps LLVM from unrolling and
// vectorising. The loop runs in strips of a bounded number of turns, and a new loop around it polls once for each
// strip:
//
//   outer:  i0 = phi(start, i);  poll;  end = min(limit, i0 + strip)
//   header: i = phi(i0, i + step);  if (i < end) body, else if (i < limit) outer, else exit
//
// The header runs again at each new strip, so it must have no effect.
//
// A long loop that fills an array gets strips even if it has no poll. Its first strip then ends where the stores reach
// a new cache line, because a vector store that spans two lines takes about half as long again.
#include <algorithm>
#include <bit>

#include "jit/ir/builder.h"
#include "jit/ir/cfg.h"
#include "jit/ir/value_facts.h"
#include "jit/opt/counted_loop.h"
#include "jit/opt/passes.h"
#include "jit/opt/vm_layout.h"

namespace moka::jit {
namespace {

constexpr int64_t kTurnsInStrip = 4096;
// A loop that usually ends sooner than this would gain less than the outer loop costs.
constexpr float kLeastTurns = 32;
constexpr float kLeastTurnsToAlign = 1024;
constexpr int64_t kLineBytes = 64;

class StripMiner {
 public:
  StripMiner(Graph& graph, const LoopForest& forest, const Loop& loop, const CountedLoop& counted)
      : graph_(graph), forest_(forest), loop_(loop), header_(loop.header), counted_(counted), b_(graph, nullptr) {}

  // Whether the loop can and should run in strips. It may add a guard before the loop.
  bool applies() {
    if (counted_.body->predecessors[0] != header_) return false;
    if (auto poll = std::ranges::find(header_->nodes, Op::Poll, &Node::op); poll != header_->nodes.end()) poll_ = *poll;
    exitIndex_ = header_->successors[0] == counted_.body ? 1 : 0;
    float exitProbability = header_->probabilities[exitIndex_];
    if (exitProbability < 1 / kLeastTurnsToAlign && hasOneExit(forest_, loop_)) findStoreToAlign();
    if (poll_ == nullptr ? store_ == nullptr : !stateHoldsAtEntry()) return false;
    return exitProbability < 1 / kLeastTurns && headerCanRepeat() && !makesCalls() &&
           turnsBetweenPolls(loop_) >= kTurnsInStrip && ensureNoWrap();
  }

  void run() {
    Block* outer = graph_.newBlock();
    size_t entryIndex = header_->indexOfPredecessor(loop_.preheader);
    loop_.preheader->successors[0] = outer;
    outer->predecessors.push_back(loop_.preheader);
    for (Node* phi : header_->phis) {
      Node* first = graph_.newNode(Op::Phi, phi->type, {phi->input(entryIndex), phi});
      first->refType = phi->refType;
      first->block = outer;
      outer->phis.push_back(phi->inputs[entryIndex] = first);
    }
    if (poll_ != nullptr) {
      std::erase(header_->nodes, poll_);
      poll_->state = stateAtEntry(entryIndex);
      append(outer, poll_);
    }
    b_.block = outer;
    Node* end = endOfStrip(counted_.firstValue(b_));
    b_.terminate(graph_.newNode(Op::Jump, Type::Void));
    outer->successors.push_back(header_);
    outer->probabilities.push_back(1);
    header_->predecessors[entryIndex] = outer;

    Node* test = header_->terminator();
    Condition stays{counted_.cond, counted_.counter, end};
    (exitIndex_ == 1 ? stays : stays.negated()).storeIn(test);
    Block* exit = header_->successors[exitIndex_];
    Block* stripEnd = b_.block = header_->successors[exitIndex_] = graph_.newBlock();
    stripEnd->predecessors.push_back(header_);
    Node* again = graph_.newNode(Op::Branch, Type::Void, {counted_.counter, counted_.limit});
    again->cond = counted_.cond;
    b_.terminate(again);
    addEdge(stripEnd, b_.block = graph_.newBlock(), 0.5F);
    b_.jump(outer);
    exit->predecessors.clear();
    addEdge(stripEnd, exit, 0.5F);
  }

 private:
  bool headerCanRepeat() const {
    return std::ranges::all_of(header_->nodes, [&](Node* node) {
      return node == poll_ || node->has(kPure | kTerminator) || node->op == Op::Guard || node->op == Op::Anchor ||
             (node->op == Op::Load && node->access.ordering == Ordering::Plain);
    });
  }

  bool makesCalls() const {
    return std::ranges::any_of(loop_.blocks, [&](Block* block) {
      return std::ranges::any_of(block->nodes, [&](Node* node) { return node != poll_ && node->has(kSafepoint); });
    });
  }

  // Looks for a store that writes one number after the other, upwards or downwards.
  void findStoreToAlign() {
    auto changeOf = [&](Node* value) { return changeInEachTurn(forest_, loop_, value, Widening::Ignored); };
    for (Node* node : counted_.body->nodes) {
      if (node->op != Op::Store || node->input(2)->type == Type::Ref) continue;
      std::optional<int64_t> base = changeOf(node->input(0));
      std::optional<int64_t> index = changeOf(node->input(1));
      bytesInTurn_ = base && index ? *base + *index * node->access.scale : 0;
      if (std::abs(bytesInTurn_) != sizeOf(node->access.type)) continue;
      store_ = node;
      return;
    }
  }

  // The I64 number of turns until that store reaches a new cache line, or 0 if it is at the start of one.
  Node* turnsToNextLine() {
    Node* base = counted_.inFirstTurn(b_, store_->input(0));
    if (base->type == Type::Ref) base = b_.add(Op::AddressOf, Type::I64, {base});
    Node* index = b_.convert(Type::I64, counted_.inFirstTurn(b_, store_->input(1)));
    Node* address = b_.binary(Op::Add, base, b_.binary(Op::Mul, index, store_->access.scale));
    address = b_.binary(Op::Add, address, store_->access.offset);
    Node* distance = bytesInTurn_ > 0 ? b_.unary(Op::Neg, address) : b_.binary(Op::Sub, address, bytesInTurn_);
    int elementShift = std::countr_zero(static_cast<uint64_t>(bytesInTurn_));
    return b_.binary(Op::UShr, b_.binary(Op::And, distance, kLineBytes - 1), elementShift);
  }

  // How far the counter moves in the strip that is about to start.
  Node* lengthOfStrip() {
    Type type = counted_.counter->type;
    Node* whole =
        graph_.constant(type, std::clamp(kTurnsInStrip * counted_.step, int64_t{-(1 << 30)}, int64_t{1 << 30}));
    if (store_ == nullptr) return whole;
    Node* turns = b_.convert(type, turnsToNextLine());
    Node* toLine = b_.binary(Op::Mul, b_.binary(Op::Sub, turns, counted_.isStrict() ? 0 : 1), counted_.step);
    return b_.select({Cond::Eq, turns, graph_.constant(type, 0)}, whole, toLine);
  }

  bool isHeaderPhi(const Node* value) const {
    return value != nullptr && value->op == Op::Phi && value->block == header_;
  }

  // Whether the poll's frame state can be used in the outer loop: all its values are invariant or are phis of the
  // header.
  bool stateHoldsAtEntry() const {
    bool holds = true;
    forEachValue(poll_->state, [&](Node* value) { holds &= isHeaderPhi(value) || forest_.isInvariant(loop_, value); });
    forEachValue(poll_->state->caller, [&](Node* value) { holds &= !isHeaderPhi(value); });
    return holds;
  }

  // Returns whether the counter is sure to pass the limit without wrapping, and adds a guard for that if necessary. A
  // counter that wraps would never end its strip.
  bool ensureNoWrap() {
    Node* entry = loopEntryOf(loop_);
    BuilderAtEnd b(graph_, loop_.preheader);
    return guardLoop(b, entry, TrapReason::Predicate, {counted_.cannotWrap(graph_)});
  }

  FrameState* stateAtEntry(size_t entryIndex) {
    FrameState* state = graph_.copyState(*poll_->state);
    forEachSlot(*state, [&](Node*& value) { value = isHeaderPhi(value) ? value->input(entryIndex) : value; });
    return state;
  }

  // The nearer of the limit and a strip's length beyond `first`. The sum is kept so far from the end of its
  // type that LLVM too can see that the counter does not wrap.
  Node* endOfStrip(Node* first) {
    auto nearer = [&](Node* a, Node* b) { return b_.select({counted_.rises() ? Cond::Lt : Cond::Gt, a, b}, a, b); };
    Node* length = lengthOfStrip();
    Node* farthestStart = b_.binary(Op::Sub, counted_.cannotWrap(graph_).right, length);
    return nearer(b_.binary(Op::Add, nearer(first, farthestStart), length), counted_.limit);
  }

  Graph& graph_;
  const LoopForest& forest_;
  const Loop& loop_;
  Block* header_;
  CountedLoop counted_;
  Builder b_;
  Node* poll_ = nullptr;
  Node* store_ = nullptr;    // The one to align.
  int64_t bytesInTurn_ = 0;  // What each turn adds to its address.
  size_t exitIndex_ = 0;
};

}  // namespace

void mineStrips(Graph& graph) {
  LoopForest forest(graph);
  std::vector<StripMiner> miners;
  for (Loop& loop : forest.loops()) {
    std::optional<CountedLoop> counted = loop.isInnermost ? CountedLoop::find(forest, loop) : std::nullopt;
    if (counted && !miners.emplace_back(graph, forest, loop, *counted).applies()) miners.pop_back();
  }
  for (StripMiner& miner : miners) miner.run();
  if (!miners.empty()) orderBlocks(graph);
}

}  // namespace moka::jit
