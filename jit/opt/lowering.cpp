// The pass `lower`: expands the ops of MOKA_HIGH_OPS, such as allocations, locks and type tests, into loads, stores,
// branches and calls. So that work is written once for both back ends.
//
// Each block is rebuilt node by node. An expansion may split the block, and the last piece then takes over its
// successors.
#include "jit/opt/lowering.h"

#include <algorithm>

#include "jit/ir/cfg.h"
#include "jit/ir/trace.h"
#include "jit/ir/value_facts.h"
#include "jit/opt/passes.h"
#include "jit/opt/use_counts.h"
#include "jit/opt/vm_layout.h"
#include "runtime/base/flags.h"
#include "runtime/thread/thread.h"

namespace moka::jit {
namespace {

constexpr float kNonNullProbability = 0.9F;

// Loads the class from the entry of `klass`'s hash table of supertypes in which `type` would be.
Node* hashedSupertype(Builder& b, Node* klass, Node* type) {
  auto [table, offset] = findSupertypeEntry(b, klass, type);
  return loadLow(b, table, offsetof(Supertype, klass), offset);
}

// Builds a subtype test of two Class pointers. It looks in the display or in the hash table, whichever would list
// `super`.
Condition isSubtype(Builder& b, Node* sub, Node* super) {
  if (super->isAddress()) {
    Class* type = classIn(super);
    if (b.graph.classes.isFinal(type)) return {Cond::Eq, sub, super};
    int32_t offset = b.graph.classes.displayOffsetOf(type);
    return {Cond::Eq, offset != 0 ? loadLow(b, sub, offset) : hashedSupertype(b, sub, super), super};
  }
  Node* offset = b.load(immutableAt(MemoryType::I32, offsetof(Class, displayOffset)), super);
  Block* isHashed = b.continueIf({Cond::Ne, offset, b.graph.i32(0)}, 0.8F);
  Node* displayed = loadLow(b, sub, 0, offset);
  Block* isDisplayed = std::exchange(b.block, isHashed);
  Node* hashed = hashedSupertype(b, sub, super);
  return {Cond::Eq, b.merge({{isDisplayed, displayed}, {b.block, hashed}}), super};
}

class Lowering {
 public:
  explicit Lowering(Graph& graph) : graph_(graph), b_(graph, nullptr), uses_(countUses(graph)) {}

  void run() {
    std::vector<Block*> blocks = graph_.blocks;
    makesCalls_ = std::ranges::any_of(blocks, [](Block* block) {
      return std::ranges::any_of(block->nodes, [](Node* node) { return node->op == Op::Call; });
    });
    for (Block* block : blocks) lowerBlock(block);
    orderBlocks(graph_);
    graph_.applyReplacements();
    graph_.lowered = true;
  }

 private:
  void lowerBlock(Block* block) {
    nodes_.assign(block->nodes.begin(), block->nodes.end());
    block->nodes.clear();
    Block exits(0, block->nodes.get_allocator().resource());
    moveSuccessors(block, &exits);
    b_.block = block;
    position_ = 0;
    if (block == graph_.entry()) {
      for (; nodes_[position_]->op == Op::Parameter; position_++) lowerNode(nodes_[position_]);
      moveObjectStack(b_, graph_.objectStackBytes);
    }
    for (; position_ < nodes_.size(); position_++) lowerNode(nodes_[position_]);
    moveSuccessors(&exits, b_.block);
  }

  void lowerNode(Node* node) {
    if (graph_.trace != nullptr) graph_.trace->current = graph_.trace->positionOf(node);
    for (Node*& input : node->inputs) input = resolve(input);
    switch (node->op) {
      case Op::Refine: node->replacement = node->input(0); break;
      case Op::Anchor:
      case Op::Checkpoint:
      case Op::LoopEntry: break;
      case Op::Publish: b_.fence(FenceKind::Publish); break;
      case Op::Compare3: node->replacement = lowerCompare3(node); break;
      case Op::InstanceOf:
        if (!isOnlyGuarded(node)) node->replacement = lowerInstanceOf(node);
        break;
      case Op::IsSubtype: node->replacement = b_.compare(isSubtype(b_, node->input(0), node->input(1))); break;
      case Op::New: {
        NewObject made = lowerNew(b_, node, std::span(nodes_).subspan(position_ + 1));
        node->replacement = made.object;
        lastInitializingStore_ = made.lastInitializingStore;
        break;
      }
      case Op::NewArray: node->replacement = lowerNewArray(b_, node); break;
      case Op::Box: node->replacement = lowerBox(b_, node); break;
      case Op::MonitorEnter: lowerMonitorEnter(b_, node); break;
      case Op::MonitorExit: lowerMonitorExit(b_, node); break;
      case Op::EntryCheck:
        // A method that makes no Java call needs no check: its frame fits the stack's reserve, and its loops have their
        // own polls.
        if (makesCalls_) lowerPoll(node, SlowPath::CheckStack);
        break;
      case Op::Poll: lowerPoll(node, SlowPath::Poll); break;
      case Op::Guard: lowerGuard(node); break;
      case Op::Return:
        moveObjectStack(b_, -int64_t{graph_.objectStackBytes});
        append(b_.block, node);
        break;
      case Op::Store:
        node->access.skipsBarrier |= node->input(2)->isNull() && !heap::usesRanks();
        append(b_.block, node);
        if (node == lastInitializingStore_) b_.fence(FenceKind::Publish);
        break;
      case Op::Div:
      case Op::Rem:
        if (isInteger(node->type)) {
          node->replacement = lowerDivision(b_, node);
          break;
        }
        [[fallthrough]];
      default: append(b_.block, node);
    }
  }

  Node* lowerCompare3(Node* node) {
    Node* a = node->input(0);
    Node* b = node->input(1);
    bool floats = isFloat(a->type);
    int32_t ifUnordered = node->get<payload::IfUnordered>();
    Node* greater = b_.compare({floats && ifUnordered > 0 ? Cond::Above : Cond::Gt, a, b});
    return b_.binary(Op::Sub, greater, b_.compare({floats && ifUnordered < 0 ? Cond::Below : Cond::Lt, a, b}));
  }

  // Whether the type test is a cast, used only by the guard right after it. lowerGuard() then builds the test, with no
  // boolean in between.
  bool isOnlyGuarded(Node* test) const {
    Node* next = nodes_[position_ + 1];
    return test->get<payload::NullPasses>() && uses_[test->id] == 1 && next->op == Op::Guard &&
           next->cond == Cond::Ne && next->input(0) == test && next->input(1)->isConst(0);
  }

  // Branches on whether the tested object is null, and continues where it is not. Returns the block for null, or
  // nullptr if there is none.
  Block* skipNull(Node* test) {
    if (nonNullTests_[test->id]) return nullptr;
    return b_.continueIf({Cond::Ne, test->input(0), graph_.null()}, kNonNullProbability);
  }

  Condition isInstance(Node* test) {
    return isSubtype(b_, loadClassOf(b_, test->input(0)), graph_.address(test->refType.klass));
  }

  Node* lowerInstanceOf(Node* test) {
    Block* isNull = skipNull(test);
    Node* outcome = b_.compare(isInstance(test));
    return b_.merge({{b_.block, outcome}, {isNull, graph_.i32(test->get<payload::NullPasses>() ? 1 : 0)}});
  }

  void lowerGuard(Node* guard) {
    Node* test = guard->input(0);
    if (test->op != Op::InstanceOf) return append(b_.block, guard);
    Block* isNull = skipNull(test);
    if (b_.isReachable()) {
      isInstance(test).storeIn(guard);
      append(b_.block, guard);
    }
    b_.merge({{b_.block}, {isNull}});
  }

  // Gives the poll its stub. With -XX:StressDeopt it also adds a countdown that calls the stub regularly.
  void lowerPoll(Node* node, SlowPath path) {
    node->set<payload::Callee>(graph_.classes.addressOf(path));
    append(b_.block, node);
    if (flags::StressDeopt == 0) return;
    constexpr Access kCountdown = vmStateAt(MemoryType::I32, offsetof(Thread, pollsUntilStressDeopt));
    Node* left = b_.binary(Op::Sub, b_.load(kCountdown, graph_.thread()), 1);
    b_.store(kCountdown, graph_.thread(), nullptr, left);
    b_.unless({Cond::Ge, left, graph_.i32(0)}, [&] { callRuntimeFor(b_, node, path, Type::Void, {}); });
  }

  // By node id: whether an InstanceOf's operand is known not to be null. This is found first, as lowering removes the
  // Refines that say so.
  static std::vector<bool> findNonNullTests(Graph& graph) {
    std::vector<bool> nonNull(graph.nodeCount());
    for (Block* block : graph.blocks) {
      for (Node* node : block->nodes) nonNull[node->id] = node->op == Op::InstanceOf && node->input(0)->refType.nonNull;
    }
    return nonNull;
  }

  Graph& graph_;
  Builder b_;
  std::vector<uint32_t> uses_;
  std::vector<bool> nonNullTests_ = findNonNullTests(graph_);
  std::vector<Node*> nodes_;  // Of the block being lowered.
  size_t position_ = 0;
  Node* lastInitializingStore_ = nullptr;  // Of the latest New.
  bool makesCalls_ = false;
};

}  // namespace

Node* callRuntimeFor(Builder& b, const Node* origin, SlowPath path, Type type, std::initializer_list<Node*> arguments) {
  Node* call = b.add(Op::CallRuntime, type, arguments);
  call->set<payload::Callee>(b.graph.classes.addressOf(path));
  call->state = origin->state;
  call->onException = origin->onException;
  return call;
}

void lower(Graph& graph) { Lowering(graph).run(); }

}  // namespace moka::jit
