// What the Vector API's operators do to one lane. An operator is named as in the library, such as "ADD".
#pragma once

#include <string_view>

#include "jit/ir/builder.h"
#include "runtime/base/basic_type.h"

namespace moka::jit {

// Applies an operator to one, two or three lanes. Returns nullptr if it has no expansion for this type at this level.
Node* applyToLanes(Builder& b, std::string_view name, BasicType element, std::span<Node* const> operands);
// The value with which a reduction by the operator starts.
Node* identityOf(Graph& graph, std::string_view name, BasicType element);

// As a cast in Java does.
Node* castLane(Builder& b, Node* value, BasicType to);
Node* zeroExtendLane(Builder& b, Node* value, BasicType from);
// The library passes a single lane as the bits of a long.
Node* bitsOfLane(Builder& b, Node* value);
Node* laneFromBits(Builder& b, Node* bits, BasicType element);
// Chooses by a lane of a mask.
Node* chooseLane(Builder& b, Node* isSet, Node* ifSet, Node* otherwise);

}  // namespace moka::jit
