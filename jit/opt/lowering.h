// The expansions that lower() applies. Each builds at the builder's position, and returns the node's value.
#pragma once

#include "jit/ir/builder.h"

namespace moka::jit {

struct NewObject {
  Node* object;
  // May be nullptr. Otherwise a Publish fence must follow it, or a racing thread could see what a dead object left.
  Node* lastInitializingStore;
};

// `following` is the rest of the node's block. Stores there that initialise the object spare it their zeroes, and
// lose their card marks.
NewObject lowerNew(Builder& b, Node* node, std::span<Node* const> following);
Node* lowerNewArray(Builder& b, Node* node);
Node* lowerBox(Builder& b, Node* node);
// Takes or gives back the frame's part of the object stack.
void moveObjectStack(Builder& b, int64_t bytes);

void lowerMonitorEnter(Builder& b, Node* node);
void lowerMonitorExit(Builder& b, Node* node);

// Java's Div or Rem of integers, with a divisor that is not 0.
Node* lowerDivision(Builder& b, Node* node);

// A runtime call that takes the state of `origin`, and treats exceptions as it does.
Node* callRuntimeFor(Builder& b, const Node* origin, SlowPath path, Type type, std::initializer_list<Node*> arguments);

}  // namespace moka::jit
