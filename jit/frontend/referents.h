// Builds the read barrier of runtime/object/weak_reads.h, which only a concurrent collector needs.
#pragma once

#include "jit/ir/builder.h"

namespace moka::jit {

// These take the `value` that has just been loaded from a field, and return the one that the program is to see.

// For any field that may be a referent. `offset` is an I64.
Node* checkedAsReferent(Builder& b, Node* value, Node* holder, Node* offset);
// For a referent that is only compared, and so need not be kept alive.
Node* checkedForComparing(Builder& b, Node* value, Node* reference);

}  // namespace moka::jit
