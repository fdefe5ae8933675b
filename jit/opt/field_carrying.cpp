// The pass `carry-fields`: keeps the value of a field that a loop reads and writes in a phi, from one turn to the next.
//
//   loop { p = b.at; ...; b.at = p + 1 }   =>   p0 = b.at; loop { p = phi(p0, p + 1); ...; b.at = p + 1 }
//
// A cursor in a field thus becomes an induction variable like any other. The stores stay, so the field is right
// wherever the loop ends. LLVM moves them after the loop where it can.
#include <algorithm>

#include "jit/ir/builder.h"
#include "jit/ir/loops.h"
#include "jit/opt/memory_effects.h"
#include "jit/opt/passes.h"

namespace moka::jit {
namespace {

constexpr size_t kMaxFields = 4;  // For one loop. Each takes a register.

// A store to a narrow field may cut the value, so those are left out.
bool canBeCarried(const Access& access) {
  bool isWhole = access.type == MemoryType::I32 || access.type == MemoryType::I64 || isFloat(typeOf(access.type));
  return isWhole && access.alias >= kAliasFirstField && access.ordering == Ordering::Plain;
}

bool isSameField(const Node* a, const Node* b) {
  return a->access == b->access && unrefined(a->input(0)) == unrefined(b->input(0));
}

// Whether the loop writes the load's field, and only in the load's own object.
bool isWrittenOnlyThere(const Loop& loop, const Node* load) {
  bool isWritten = false;
  for (const Block* block : loop.blocks) {
    for (const Node* node : block->nodes) {
      if (changedBy(node) != load->access.alias) continue;
      if (node->op != Op::Store || !isSameField(node, load)) return false;
      isWritten = true;
    }
  }
  return isWritten;
}

// Finds a load for each field that can be carried. Its object is known before the loop, along with all the checks that
// make the load safe.
std::vector<Node*> findLoads(const LoopForest& forest, const Loop& loop) {
  std::vector<Node*> loads;
  std::vector<Alias> seen;
  for (const Block* block : loop.blocks) {
    for (Node* node : block->nodes) {
      if (changedBy(node) == kAliasAny) return {};
      if (node->op != Op::Load || !canBeCarried(node->access) || !forest.isInvariant(loop, node->input(0))) continue;
      if (loads.size() == kMaxFields || std::ranges::count(seen, node->access.alias) != 0) continue;
      seen.push_back(node->access.alias);
      if (isWrittenOnlyThere(loop, node)) loads.push_back(node);
    }
  }
  return loads;
}

bool hasInnerCycle(const Loop& loop) {
  return std::ranges::any_of(std::span(loop.blocks).subspan(1), [](const Block* block) {
    return std::ranges::any_of(block->predecessors, [&](const Block* from) { return from->id >= block->id; });
  });
}

// `atEnd` is working space: by block id, the field's value at the end of the block.
void carry(Graph& graph, const Loop& loop, const Node* load, std::vector<Node*>& atEnd) {
  atEnd[loop.preheader->id] = BuilderAtEnd(graph, loop.preheader).load(load->access, load->input(0));
  Node* carried = loop.header->phis.emplace_back(graph.newNode(Op::Phi, load->type));
  carried->block = loop.header;
  auto arriving = [&](const Block* block) {
    std::vector<Node*> values;
    for (const Block* from : block->predecessors) values.push_back(atEnd[from->id]);
    return values;
  };
  for (Block* block : loop.blocks) {
    Node* value = block == loop.header ? carried : Builder(graph, block).phi(block, arriving(block));
    for (Node* node : block->nodes) {
      if (node->op == Op::Store && isSameField(node, load)) value = resolve(node->input(2));
      if (node->op == Op::Load && isSameField(node, load)) node->replacement = value;
    }
    atEnd[block->id] = value;
  }
  std::ranges::copy(arriving(loop.header), std::back_inserter(carried->inputs));
}

}  // namespace

void carryFields(Graph& graph) {
  LoopForest forest(graph);
  std::vector<Node*> atEnd;
  for (const Loop& loop : forest.loops()) {
    if (!loop.isInnermost || loop.preheader == nullptr || hasInnerCycle(loop)) continue;
    for (const Node* load : findLoads(forest, loop)) {
      atEnd.resize(graph.blocks.size());
      carry(graph, loop, load, atEnd);
    }
  }
  if (!atEnd.empty()) graph.applyReplacements();
}

}  // namespace moka::jit
