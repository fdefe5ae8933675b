// What the parts of escape analysis ask about an allocation and its uses.
#pragma once

#include <optional>

#include "jit/ir/graph.h"

namespace moka::jit::escape {

// An object with more fields or elements than this in use costs more in registers and frame states than in memory.
inline constexpr size_t kMaxFields = 32;
inline constexpr size_t kMaxElidedLocks = 8 * sizeof(FrameState::elidedLocks);  // In one Java frame.

inline bool isAllocation(const Node* node) {
  return node->op == Op::New || node->op == Op::NewArray || node->op == Op::Box;
}

// Like unrefined(), but blind to replacements: the name under which the code uses a reference.
inline Node* skipRefines(Node* value) {
  while (value->op == Op::Refine) value = value->input(0);
  return value;
}

// Whether its class and length are known, and its fields are few enough to be values.
bool canBeVirtual(Graph& graph, const Node& allocation);

// Whether either object could stand for the other, given its fields.
bool haveSameShape(const Node& a, const Node& b);

// As in ObjectRecipe::length.
int32_t lengthOf(const Node& allocation);

// The field or element of such an object that a Load or Store is sure to reach, with a constant index in its offset.
std::optional<Access> fieldAt(Graph& graph, const Node& allocation, const Node& access);

// Whether the input is one of the two references that the node compares.
inline bool compares(const Node& user, size_t input) {
  return input < 2 &&
         (user.op == Op::Guard || user.op == Op::Branch || user.op == Op::Compare || user.op == Op::Select);
}

inline bool isLocking(const Node& node) { return node.op == Op::MonitorEnter || node.op == Op::MonitorExit; }

}  // namespace moka::jit::escape
