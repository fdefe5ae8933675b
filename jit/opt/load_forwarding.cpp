// The pass `forward-loads`: replaces a load by the value that was last stored to that place, or loaded from it.
//
//   p.x = v; ...; y = p.x   =>   p.x = v; ...; y = v
//
// It carries a list of known memory contents forward through the blocks. A merge keeps what all its predecessors agree
// on, and a loop's header keeps what the loop cannot change.
#include "jit/ir/fold.h"
#include "jit/ir/value_facts.h"
#include "jit/opt/memory_effects.h"
#include "jit/opt/passes.h"

namespace moka::jit {
namespace {

constexpr size_t kMaxKnown = 48;

// A place in memory, and the value that it is known to hold.
struct Content {
  Node* base;
  Node* index;
  int32_t offset;
  Alias alias;
  MemoryType type;
  Node* value;

  bool isAt(const Content& other) const {
    return base == other.base && index == other.index && offset == other.offset && alias == other.alias &&
           type == other.type;
  }
  bool operator==(const Content&) const = default;
};

using Memory = std::vector<Content>;

bool isTracked(const Node* node) {
  return (node->op == Op::Load || node->op == Op::Store) && node->access.ordering == Ordering::Plain &&
         node->access.alias >= kAliasFirstArray;
}

Content contentAt(Node* access, Node* value) {
  return {unrefined(access->input(0)), unrefined(access->input(1)), access->access.offset,
          access->access.alias,        access->access.type,         value};
}

// Splits an index into a value, which may be nullptr, and a constant that is added to it.
std::pair<Node*, int64_t> split(Node* index) {
  if (index->isConst()) return {nullptr, index->asInteger()};
  if (index->op == Op::Add && resolve(index->input(1))->isConst()) {
    return {unrefined(index->input(0)), resolve(index->input(1))->asInteger()};
  }
  return {index, 0};
}

bool mayOverlap(Graph& graph, const Content& a, const Content& b) {
  if (a.alias != b.alias) return false;
  Condition sameObject{Cond::Eq, a.base, b.base};
  if (fold(graph, sameObject) == false) return false;
  if (a.type != b.type || a.offset != b.offset) return true;
  auto [aValue, aConstant] = split(a.index);
  auto [bValue, bConstant] = split(b.index);
  return aValue != bValue || aConstant == bConstant;
}

void remember(Memory& memory, const Content& content) {
  if (memory.size() == kMaxKnown) memory.erase(memory.begin());
  memory.push_back(content);
}

void forwardIn(Graph& graph, Block* block, Memory& memory) {
  for (Node* node : block->nodes) {
    if (!isTracked(node)) {
      Alias changed = changedBy(node);
      if (changed == kAliasImmutable) continue;
      std::erase_if(memory, [&](const Content& known) { return changed == kAliasAny || known.alias == changed; });
    } else if (node->op == Op::Load) {
      Content content = contentAt(node, node);
      auto known = std::ranges::find_if(memory, [&](const Content& other) { return other.isAt(content); });
      if (known != memory.end()) {
        node->replacement = known->value;
      } else {
        remember(memory, content);
      }
    } else {
      Content content = contentAt(node, resolve(node->input(2)));
      std::erase_if(memory, [&](const Content& known) { return mayOverlap(graph, known, content); });
      // A narrow store may cut the value, and a load would then give a different one.
      bool survives = content.value->type != Type::I32 || rangeOf(content.value).isWithin(rangeOf(content.type));
      if (survives) remember(memory, content);
    }
  }
}

Memory memoryAtEntry(Block* block, const std::vector<Memory>& atExit, const LoopForest& forest) {
  Loop* loop = forest.headedBy(block);
  Memory memory;
  bool first = true;
  for (Block* predecessor : block->predecessors) {
    if (predecessor->id >= block->id) {
      if (loop == nullptr || !forest.contains(*loop, predecessor)) return {};
    } else if (std::exchange(first, false)) {
      memory = atExit[predecessor->id];
    } else {
      const Memory& other = atExit[predecessor->id];
      std::erase_if(memory, [&](const Content& known) { return std::ranges::find(other, known) == other.end(); });
    }
  }
  if (loop != nullptr && !memory.empty()) {
    ChangedMemory changed(*loop);
    std::erase_if(memory, [&](const Content& known) { return changed.includes(known.alias); });
  }
  return memory;
}

}  // namespace

void forwardLoads(Graph& graph) {
  LoopForest forest(graph);
  std::vector<Memory> atExit(graph.blocks.size());
  for (Block* block : graph.blocks) {
    atExit[block->id] = memoryAtEntry(block, atExit, forest);
    forwardIn(graph, block, atExit[block->id]);
  }
  graph.applyReplacements();
}

}  // namespace moka::jit
