// Constant folding and algebraic simplification of one node at a time. The builder applies it to each new node, and the
// passes apply it again. It never adds a node to a block.
#pragma once

#include <optional>
#include <utility>

#include "jit/ir/graph.h"

namespace moka::jit {

// Returns a constant or an existing node that has the same value as `node`. If there is none, it returns `node`, which
// it may have rewritten in place to a simpler form.
Node* fold(Graph& graph, Node* node);

// The comparison `left cond right`, as made by a Compare, Select, Guard or Branch.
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
