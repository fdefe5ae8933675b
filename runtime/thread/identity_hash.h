// The identity hash, which is drawn on first use and kept in the mark word.
#pragma once

#include "runtime/object/object.h"
#include "runtime/thread/thread.h"

namespace moka {

// A hash is the mark's 25 bits times this, kept to 31 bits. It is odd, so different bits give different hashes.
// Programs rely on rare collisions: javac infers a wrong type if an identity hash equals the small hash of a name.
// It is 1 where -XX:hashCode asks for particular values.
int32_t hashSpread();

// Never safepoints.
int32_t identityHash(Thread& self, Object* object);

}  // namespace moka
