// What the parts of escape analysis ask about an allocation and its uses.
#pragma once

#include <optional>

#include "jit/ir/graph.h"

namespace moka::jit::escape {

// The most fields or elements that a virtual object may have in use. A larger one would cost more in registers and
// frame states than it does in memory.
inline constexpr size_t kMaxFields = 32;
inline constexpr size_t kMaxElidedLocks = 8 * sizeof(FrameState::elidedLocks);  // In one Java frame.

inline bool isAllocation(const Node* node) {
  return node->op == Op::New || node->op == Op::NewArray || node->op == Op::Box;
}

// Skips Refine nodes, to find the allocation or phi behind a reference. Unlike unrefined(), it does not follow
// replacements.
inline Node* skipRefines(Node* value) {
  while (value->op == Op::Refine) value = value->input(0);
  return value;
}

// Whether the allocation could be replaced by its fields: its class is known and ordinary, and an array's length is a
// small constant.
bool canBeVirtual(Graph& graph, const Node& allocation);

// Whether two allocations have the same class and length, so that one set of field values can describe either.
bool haveSameShape(const Node& a, const Node& b);

// An array's constant length, or else kInstanceLength or kBoxLength, as in ObjectRecipe::length.
int32_t lengthOf(const Node& allocation);

// The field or element that a Load or Store reaches in an allocation that can be virtual. An element's index is folded
// into the offset. Empty if the index is not constant, or the access does not fit the object.
std::optional<Access> fieldAt(Graph& graph, const Node& allocation, const Node& access);

// Whether the input is one of the two references that the node compares.
inline bool compares(const Node& user, size_t input) {
  return input < 2 &&
         (user.op == Op::Guard || user.op == Op::Branch || user.op == Op::Compare || user.op == Op::Select);
}

inline bool isLocking(const Node& node) { return node.op == Op::MonitorEnter || node.op == Op::MonitorExit; }

// Whether this use of an allocation that can be virtual needs a real object, whatever the rest of the analysis finds.
bool needsRealObject(Graph& graph, const Node& allocation, const Node& user, size_t input);

}  // namespace moka::jit::escape
