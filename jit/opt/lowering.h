// The expansions of single ops that the pass `lower` uses. Each builds at the builder's position, and returns the value
// that replaces the node.
#pragma once

#include "jit/ir/builder.h"

namespace moka::jit {

struct NewObject {
  Node* object;
  // The last of the stores that take the place of zeroing, or nullptr. A Publish fence must follow it, or a racing
  // thread could see what a dead object left in that memory.
  Node* lastInitializingStore;
};

// `following` is the rest of the node's block. Fields that are stored there at once are not zeroed first, and those
// stores need no write barrier.
NewObject lowerNew(Builder& b, Node* node, std::span<Node* const> following);
Node* lowerNewArray(Builder& b, Node* node);
Node* lowerBox(Builder& b, Node* node);
// Reserves the frame's part of the object stack, or releases it if `bytes` is negative.
void moveObjectStack(Builder& b, int64_t bytes);

void lowerMonitorEnter(Builder& b, Node* node);
void lowerMonitorExit(Builder& b, Node* node);

// Java's Div or Rem of integers, with a divisor that is not 0.
Node* lowerDivision(Builder& b, Node* node);

// Calls a slow path on behalf of `origin`, with that node's frame state and its way of handling exceptions.
Node* callRuntimeFor(Builder& b, const Node* origin, SlowPath path, Type type, std::initializer_list<Node*> arguments);

}  // namespace moka::jit
