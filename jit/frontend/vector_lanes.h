// The Vector API's vectors, masks and shuffles, as one IR value for each lane.
//
// Each of them is an object whose one field holds an array of its lanes. An operation loads its operands' lanes,
// computes on them one by one, and makes a new object. Escape analysis then removes the objects and their arrays, and
// at level 4 LLVM joins the lanes into vectors again. So the IR, the deoptimiser and the baseline back end need no
// vector types.
#pragma once

#include <optional>

#include "jit/frontend/vm_oracle.h"
#include "jit/ir/builder.h"

namespace moka::jit {

// A lane of a mask is 0 or 1. One of a byte or a short is an I32 that is sign-extended.
using Lanes = std::vector<Node*>;

struct VectorShape {
  enum class Kind : uint8_t { Vector, Mask, Shuffle };

  Class* klass;
  Kind kind;
  BasicType element;  // Of the array.
  int length;

  // Empty unless this is an initialised class of vectors, masks or shuffles that escape analysis can remove.
  static std::optional<VectorShape> of(Class* klass);

  RefType type() const { return {klass, true, true}; }
  // Booleans are read and written as bytes.
  BasicType storedAs() const { return element == BasicType::Boolean ? BasicType::Byte : element; }

  // The object must be known to be of this shape's class.
  Lanes lanesOf(Builder& b, VmOracle& oracle, Node* object) const;
  // These allocate, and so take the frame state from which the interpreter would go on.
  Node* newArray(Builder& b, const Lanes& lanes, FrameState* state) const;
  Node* newObject(Builder& b, VmOracle& oracle, const Lanes& lanes, FrameState* state) const;
};

// Reads a static int of an initialised class.
int32_t staticIntOf(const Field& field);

}  // namespace moka::jit
