// The numbers are: the counts of nodes, blocks and states; what it takes to make each node; and then the members of the
// graph, the nodes, the blocks and the states. A pointer to one of those is its index plus one.
#include "jit/replay/graph_numbers.h"

#include <bit>

#include "jit/ir/trace.h"

namespace moka::jit::replay {
namespace {

// Each of these hands the members of a part to a Writer or a Reader.
void transfer(Access& it, auto& each) { each(it.type, it.ordering, it.scale, it.skipsBarrier, it.offset, it.alias); }
void transfer(VirtualObject& it, auto& each) { each(it.identity, it.values, it.fields); }

void transfer(Node& it, auto& each) {
  each(it.cond, it.onException, it.block, it.inputs, it.rawPayload, it.stackOffset, it.stackBytes, it.access,
       it.refType.klass, it.refType.exact, it.refType.nonNull, it.state, it.trap.method, it.trap.bci, it.trap.reason,
       it.table, it.replacement);
}

void transfer(Block& it, auto& each) {
  each(it.id, it.loopDepth, it.frequency, it.probabilities, it.predecessors, it.successors, it.phis, it.nodes,
       it.dominator, it.dominatorDepth, it.isCold);
}

void transfer(FrameState& it, auto& each) {
  each(it.method, it.bci, it.afterCall, it.localCount, it.stackCount, it.values, it.elidedLocks, it.caller,
       it.virtualObjects);
}

void transfer(Graph& it, auto& each) {
  each(it.method, it.level, it.parameterTypes, it.returnType, it.blocks, it.hasVectorLanes, it.objectStackBytes);
}

// Gives each part an index when it is first met.
template <typename Part>
struct Numbering {
  std::vector<Part*> parts;
  std::unordered_map<Part*, int64_t> indices;

  int64_t numberOf(Part* part) {
    if (part == nullptr) return 0;
    if (indices.try_emplace(part, parts.size() + 1).second) parts.push_back(part);
    return indices[part];
  }
};

class Writer {
 public:
  explicit Writer(Graph& graph) : graph_(graph) {}

  void operator()(auto&... members) { (write(members), ...); }

  std::vector<int64_t> run() {
    const std::vector<Node*>& nodes = graph_.trace->nodes;
    for (Node* node : nodes) (*this)(node->op, node->type, node->rawPayload);
    transfer(graph_, *this);
    for (Node* node : nodes) {
      transfer(*node, *this);
      if (node->access.alias >= kAliasFirstField) graph_.classes.nameOfField(node->access.alias);
    }
    for (size_t i = 0; i < blocks_.parts.size(); i++) transfer(*blocks_.parts[i], *this);
    for (size_t i = 0; i < states_.parts.size(); i++) transfer(*states_.parts[i], *this);
    numbers_.insert(numbers_.begin(), {std::ssize(nodes), std::ssize(blocks_.parts), std::ssize(states_.parts)});
    return std::move(numbers_);
  }

 private:
  template <typename T>
  void write(T& value) {
    if constexpr (std::is_same_v<T, Node*>) {
      numbers_.push_back(value != nullptr ? value->id + 1 : 0);
    } else if constexpr (std::is_same_v<T, Block*>) {
      numbers_.push_back(blocks_.numberOf(value));
    } else if constexpr (std::is_same_v<T, FrameState*>) {
      numbers_.push_back(states_.numberOf(value));
    } else if constexpr (std::is_pointer_v<T>) {
      if (value != nullptr) graph_.classes.nameOf(value);
      numbers_.push_back(reinterpret_cast<int64_t>(value));
    } else if constexpr (std::is_floating_point_v<T>) {
      numbers_.push_back(std::bit_cast<int64_t>(double{value}));
    } else if constexpr (std::is_scalar_v<T>) {
      numbers_.push_back(static_cast<int64_t>(value));
    } else if constexpr (requires { value.size(); }) {
      numbers_.push_back(std::ssize(value));
      for (auto& item : value) write(item);
    } else {
      transfer(value, *this);
    }
  }

  Graph& graph_;
  Numbering<Block> blocks_;
  Numbering<FrameState> states_;
  std::vector<int64_t> numbers_;
};

class Reader {
 public:
  Reader(Graph& graph, std::span<const int64_t> numbers) : graph_(graph), next_(numbers.data()) {}

  void operator()(auto&... members) { (read(members), ...); }

  void run() {
    nodes_.resize(*next_++ + 1);
    blocks_.resize(*next_++ + 1);
    states_.resize(*next_++ + 1);
    for (Node*& node : std::span(nodes_).subspan(1)) node = makeNode();
    for (Block*& block : std::span(blocks_).subspan(1)) block = graph_.newBlock();
    for (FrameState*& state : std::span(states_).subspan(1)) state = graph_.newState(0);
    transfer(graph_, *this);
    for (Node* node : std::span(nodes_).subspan(1)) transfer(*node, *this);
    for (Block* block : std::span(blocks_).subspan(1)) transfer(*block, *this);
    for (FrameState* state : std::span(states_).subspan(1)) transfer(*state, *this);
  }

 private:
  // The graph must know its constants, so as to give the same node when a pass asks for one.
  Node* makeNode() {
    Op op{};
    Type type{};
    int64_t payload = 0;
    (*this)(op, type, payload);
    switch (op) {
      case Op::Const: return graph_.constant(type, payload);
      case Op::Address: return graph_.address(reinterpret_cast<const void*>(payload));
      case Op::Object: return graph_.object(payload, nullptr);
      case Op::Thread: return graph_.thread();
      default: return graph_.newNode(op, type);
    }
  }

  template <typename T>
  void read(T& value) {
    if constexpr (std::is_same_v<T, Node*>) {
      value = nodes_.at(*next_++);
    } else if constexpr (std::is_same_v<T, Block*>) {
      value = blocks_.at(*next_++);
    } else if constexpr (std::is_same_v<T, FrameState*>) {
      value = states_.at(*next_++);
    } else if constexpr (std::is_pointer_v<T>) {
      value = reinterpret_cast<T>(*next_++);
    } else if constexpr (std::is_floating_point_v<T>) {
      value = static_cast<T>(std::bit_cast<double>(*next_++));
    } else if constexpr (std::is_scalar_v<T>) {
      value = static_cast<T>(*next_++);
    } else if constexpr (requires { value.resize(0); }) {
      value.resize(*next_++);
      for (auto& item : value) read(item);
    } else if constexpr (requires { value.size(); }) {
      value = graph_.newArray<typename T::value_type>(*next_++);
      for (auto& item : value) read(item);
    } else {
      transfer(value, *this);
    }
  }

  Graph& graph_;
  const int64_t* next_;
  std::vector<Node*> nodes_;  // Entry 0 of each is null.
  std::vector<Block*> blocks_;
  std::vector<FrameState*> states_;
};

}  // namespace

std::vector<int64_t> numbersOf(Graph& graph) { return Writer(graph).run(); }

void rebuild(Graph& graph, std::span<const int64_t> numbers) { Reader(graph, numbers).run(); }

}  // namespace moka::jit::replay
