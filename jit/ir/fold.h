// Local simplification, used while a graph is built and again by the passes. It adds no node to any block.
#pragma once

#include <optional>
#include <utility>

#include "jit/ir/graph.h"

namespace moka::jit {

// A constant or an existing node with the same value, or else `node` itself, perhaps rewritten to a simpler form.
Node* fold(Graph& graph, Node* node);

struct Condition {
  Cond cond;
  Node* left;
  Node* right;

  static Condition of(const Node* node) { return {node->cond, node->input(0), node->input(1)}; }
  Condition negated() const { return {negate(cond, left->type), left, right}; }
  Condition mirrored() const { return {mirror(cond), right, left}; }
  void storeIn(Node* node) const {
    node->cond = cond;
    node->inputs[0] = left;
    node->inputs[1] = right;
  }
};

// Rewrites the condition to its simplest form, with any constant on the right. Returns its outcome if that is known.
std::optional<bool> fold(Graph& graph, Condition& condition);

}  // namespace moka::jit
